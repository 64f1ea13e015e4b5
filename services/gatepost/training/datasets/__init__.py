"""Reading, completing and augmenting labelled photos."""
