"""Training the sticker verifier."""
