"""Drawn plates, and the fonts for them."""
