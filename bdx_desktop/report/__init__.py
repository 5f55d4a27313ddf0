"""The PDF inspection report."""
