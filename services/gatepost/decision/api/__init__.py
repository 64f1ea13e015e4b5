"""The HTTP API for security staff."""
