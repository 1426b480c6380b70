"""What is stored about runs: the typed models, the files that hold them, and the migration of older formats."""
