"""Keys, staff accounts and HTTP Digest: who a caller is."""
