"""Write results to folders, runs and the registry."""
