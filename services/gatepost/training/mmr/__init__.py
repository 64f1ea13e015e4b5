"""The make-and-model network and its appearance embedding."""
