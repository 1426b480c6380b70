"""Readers of text: source positions, frontmatter, YAML, Markdown and shell commands."""
