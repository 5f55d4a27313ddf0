"""Delimited text, in whatever dialect it was saved."""
