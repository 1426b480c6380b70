"""Runs the real Claude Code against a scripted model, with no account. `doctor` and `test` both stand on it."""
