"""Training and scoring the networks. Only the command line imports it."""
