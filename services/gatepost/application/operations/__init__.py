"""Use cases for running a site: backups, readiness and finding faults in a set-up."""
