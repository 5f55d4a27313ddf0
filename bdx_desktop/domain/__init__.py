"""Frozen value types, units and errors shared by every layer."""
