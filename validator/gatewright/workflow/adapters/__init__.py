"""Puts the events of Codex, Gemini CLI and OpenCode in Claude Code's terms, so that one `/feature` serves all."""
