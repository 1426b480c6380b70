"""Support for GitHub Copilot CLI."""
