"""The web console for guards and managers."""
