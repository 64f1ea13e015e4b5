"""Learning a site's makes and models."""
