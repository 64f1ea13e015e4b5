"""Whether a gate is good enough to go live: marks, figures, night, remedies and the checklist."""
