"""Claude Code's built-in names and its limits. The lists change with its releases, so they are in data files."""

import json
import os
import re
from functools import cache
from typing import Any


@cache
def data(name: str) -> dict[str, Any]:
    """The contents of one of the JSON files in hosts/data/."""
    path = os.path.join(os.path.dirname(__file__), "..", "data", f"{name}.json")
    with open(path, "rb") as file:
        loaded: dict[str, Any] = json.load(file)
    return loaded


_DATA = data("claude-code")

COMMANDS: frozenset[str] = frozenset(_DATA["commands"] + _DATA["documented-commands"])
SKILLS: frozenset[str] = frozenset(_DATA["skills"])
NEVER_REPLACED = frozenset({"claude-api", "workflow-authoring"})
"""Claude Code keeps its own skills of these names, and drops a project's skill that has one."""
AGENTS: frozenset[str] = frozenset(_DATA["agents"])
TOOLS: frozenset[str] = frozenset(_DATA["tools"])
TOOL_ALIASES: dict[str, str] = _DATA["tool-aliases"]
RETIRED_TOOLS: dict[str, str] = _DATA["retired-tools"]
"""Each tool that has been removed, and the tool that replaces it."""
MODELS: frozenset[str] = frozenset(_DATA["models"])
HOOK_EVENTS: frozenset[str] = frozenset(_DATA["hook-events"])
READ_ONLY_COMMANDS: frozenset[str] = frozenset(_DATA["read-only-commands"])
OUTPUT_STYLES: frozenset[str] = frozenset(_DATA["output-styles"])
SETTINGS_FOR_ADMINISTRATORS: frozenset[str] = frozenset(_DATA["settings-for-administrators"])
SETTINGS_FOR_THE_USER: frozenset[str] = frozenset(_DATA["settings-for-the-user"])

IMPORT_HOPS = 4  # the longest chain of imports that is followed

# Limits, in characters.
INSTRUCTIONS_LIMIT = 150_000  # a longer instruction file gets a warning
DESCRIPTION_LIMIT = 1_536  # a longer description is cut
LISTING_LIMIT = 30_000  # for the listing of all skills and commands
LISTING_TAKEN_BY_HOST = 6_316  # the built-in skills' share of that listing
KEPT_AT_COMPACTION = 20_000  # how much of a skill is restored after compaction

_MODEL_ID = (
    r"claude-(?:\d[\d-]*)?(?:opus|sonnet|haiku|fable)(?:[-@][a-z\d-]+)?"  # as in claude-sonnet-4-5
    r"|.*(?:anthropic[./]|^arn:).*"  # a cloud provider's name for a model
)


def is_model(name: str) -> bool:
    """Whether this is the alias of a model, or has the form of a model's id."""
    return name in MODELS or bool(re.fullmatch(_MODEL_ID, name))
