"""Importing and exporting the registry as a spreadsheet."""
