"""BDX's benchmarks. `python run.py benchmark` runs them all."""
