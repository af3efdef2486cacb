"""Wire the stages together: sources, pairs, verdict, and where it goes."""
