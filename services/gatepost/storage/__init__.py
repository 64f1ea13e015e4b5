"""The database and the Redis cache."""
