"""Training the vehicle detector and the part detector."""
