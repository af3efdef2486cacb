"""Evidence in files and DataFrames."""
