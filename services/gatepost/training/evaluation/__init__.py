"""Scoring the models on labelled photos."""
