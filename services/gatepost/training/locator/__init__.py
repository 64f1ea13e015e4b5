"""The plate locator: its network, its training images and its loss."""
