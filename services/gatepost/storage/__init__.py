"""The database and the Redis cache. Functions here take and return domain types, and no table row leaves them."""
