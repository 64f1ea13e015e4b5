"""Learning a site's permit designs."""
