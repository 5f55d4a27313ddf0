"""Turns users' files into recordings."""
