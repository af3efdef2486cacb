"""Evidence in MLflow runs and registered models."""
