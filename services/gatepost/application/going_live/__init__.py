"""Use cases that tell a site whether its gates are ready: marks, the sample, the report and the checklist."""
