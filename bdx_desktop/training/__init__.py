"""Training loops, recipes and evaluation."""
