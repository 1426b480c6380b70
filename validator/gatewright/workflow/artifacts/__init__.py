"""New agents and skills, from frozen content to installation."""
