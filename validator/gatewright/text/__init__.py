"""Source positions, frontmatter and Markdown."""
