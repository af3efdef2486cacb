"""The statistics. NumPy and SciPy only: no I/O, clock or global random state."""
