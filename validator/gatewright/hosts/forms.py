"""The file formats in which the pack and its hook are installed for a host."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

import frontmatter

Files = dict[str, str]
"""The text of each file, by its path in the host's folder."""

Hooks = dict[str, list[dict[str, Any]]]
Event = dict[str, Any]


class Part(NamedTuple):
    """A skill, command or agent of the pack, already reworded for the host."""

    name: str
    description: str
    body: str
    is_held: bool
    """Whether it is a workflow whose stops the hook enforces."""


class HookCall(NamedTuple):
    """How a host is to call the hook."""

    command: str
    """The shell command that runs the hook."""
    prefix: str
    workflows: tuple[str, ...]
    """The workflows that the hook enforces, without the prefix."""


class Forms(NamedTuple):
    """A host's formats. No field has a default, so no host gets another's format by omission."""

    arguments: str
    """The placeholder for a command's arguments. It is a format string, in which `{command}` is the command."""
    for_a_person: Callable[[Part], Files]
    """Builds the files of a workflow that only a person can start, because the model is not told of it."""
    agent: Callable[[Part, set[str]], Files]
    """Builds the files of an agent, given Claude Code's names for its tools."""
    hook_file: str
    allows_comments: bool
    """Whether the hook file, if it is JSON, may have comments."""
    hooks: Callable[[HookCall], Hooks | str]
    """Builds the hooks to merge into the hook file, or else that file's whole text."""
    runs_hook_at_root: bool
    """Whether the host runs a project's hook at the project's root, rather than where the host was started."""
    warning: Callable[[str], Event]
    """Builds the reply with which a hook shows the person a text."""
    trial: Callable[[str], tuple[Event, Event]]
    """Builds two of the host's events: a person types a command with the words `a trial`, and code.py is edited."""
    advice: str
    """A tip to print after installing. It is a format string, in which `{feature}` is that workflow's name."""


def skill(part: Part, **extra_keys: Any) -> Files:
    text = markdown(part.body, name=part.name, description=part.description, **extra_keys)
    return {f"skills/{part.name}/SKILL.md": text}


def system_message(text: str) -> Event:
    return {"systemMessage": text}


def hook_groups(command: str, events: dict[str, tuple[str, int]]) -> Hooks:
    """A table of hooks in Claude Code's format. `events` gives each event's matcher and timeout."""
    hooks: Hooks = {}
    for event, (matcher, timeout) in events.items():
        group: dict[str, Any] = {}
        if matcher:
            group["matcher"] = matcher
        group["hooks"] = [{"type": "command", "command": command, "timeout": timeout}]
        hooks[event] = [group]
    return hooks


def markdown(body: str, **keys: Any) -> str:
    """A Markdown file with these keys as its frontmatter."""
    post = frontmatter.Post(body, **keys)
    return frontmatter.dumps(post, sort_keys=False, width=10_000) + "\n"


def toml(**keys: str) -> str:
    """A TOML file with these keys."""
    return "".join(f"{key} = {_toml_string(value)}\n" for key, value in keys.items())


def _toml_string(text: str) -> str:
    # A literal string keeps prose readable, but cannot hold every text.
    if "\n" in text and "'''" not in text and text.replace("\n", "").isprintable():
        return f"'''\n{text}'''"
    # JSON's escapes are valid in TOML too.
    return json.dumps(text, ensure_ascii=False)
