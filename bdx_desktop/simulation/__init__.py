"""Synthetic machines and bearings, for training and the demo."""
