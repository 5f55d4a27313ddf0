"""The plant file: one SQLite database of machines, points and measurements."""
