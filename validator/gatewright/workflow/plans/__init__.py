"""The plans that /plan makes: where they are kept, and how far each task has come."""
