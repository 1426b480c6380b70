"""Builders for the JSON files in the setup rules' examples."""

import json
from typing import Any

MANIFEST = ".claude-plugin/plugin.json"
KIT = {MANIFEST: '{"name": "kit"}\n'}


def example(path: str, value: Any) -> dict[str, str]:
    """An example of one JSON file."""
    return {path: json.dumps(value) + "\n"}


def settings_with(command: str = "true", event: str = "PreToolUse", matcher: str = "Edit|Write") -> dict[str, str]:
    """An example of a settings file with one hook, whose command is on a line of its own."""
    hooks = {event: [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]}
    text = json.dumps({"hooks": hooks}).replace('"command": ', '\n  "command": ')
    return {".claude/settings.json": text + "\n"}
