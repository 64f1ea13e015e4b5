"""The gateway: takes frames from cameras, analyses them and asks for a decision."""
