"""What each plot shows, drawn by both the window and the report."""
