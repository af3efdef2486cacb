"""What is known about each side, and whether two sides can be compared."""
