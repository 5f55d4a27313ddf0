"""The neural networks and their stored form."""
