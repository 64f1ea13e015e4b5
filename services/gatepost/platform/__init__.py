"""Settings, logs, metrics and errors, which every layer uses."""
