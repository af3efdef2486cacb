"""Spreads, exact tests, and a method for each kind of evidence. NumPy and SciPy only."""
