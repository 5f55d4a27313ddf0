"""BDX: rolling-bearing diagnosis from vibration files."""

__version__ = "0.1.0"
