"""Training the sticker detector."""
