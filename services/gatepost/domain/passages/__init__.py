"""Passages: how the frames of a lane's cameras add up to one decision and one opening for each vehicle."""
