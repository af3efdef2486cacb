"""Draw results. Nothing here decides anything."""
