"""The Agent Skills specification. Lint checks against it as against a host, but nothing is installed for it."""
