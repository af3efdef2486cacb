"""Each metric, defined once. NumPy and SciPy only."""
