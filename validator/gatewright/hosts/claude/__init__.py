"""A model of how Claude Code reads skills, commands and agents."""
