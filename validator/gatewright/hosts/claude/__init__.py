"""A model of how Claude Code reads skills, commands, agents and settings."""
