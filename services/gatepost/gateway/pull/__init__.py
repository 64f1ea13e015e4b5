"""Fetching frames from cameras that do not send them."""
