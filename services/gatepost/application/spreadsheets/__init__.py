"""Reads and writes the spreadsheets that staff import and export."""
