"""Learning to read a site's own plates."""
