"""Running a site: backups, restoring and finding faults in a set-up."""
