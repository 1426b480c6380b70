"""The six phases of /feature."""
