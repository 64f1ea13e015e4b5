"""The hashing and the secrets behind keys, passwords and HTTP Digest. Nothing here touches the database."""
