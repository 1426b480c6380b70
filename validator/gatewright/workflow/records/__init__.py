"""The records that a branch holds: reading them, and comparing them with its files."""
