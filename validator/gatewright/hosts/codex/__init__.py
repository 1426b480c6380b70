"""Support for Codex."""

INSTRUCTION_BYTES = 32_768
"""The most that Codex reads of all the AGENTS.md files from a project's root down to the working directory."""
