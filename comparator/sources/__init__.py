"""Find evidence in MLflow runs, files and DataFrames."""
