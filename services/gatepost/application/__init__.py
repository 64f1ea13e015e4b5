"""The use cases: what a frame, a user or the clock makes the site do."""
