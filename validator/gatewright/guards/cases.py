"""Reads gatewright.tests.yaml."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gatewright.config import error_at, parse_file
from gatewright.errors import NothingToCheckError
from gatewright.rig.scripted_model import Json
from gatewright.text.terminal import clipped
from gatewright.text.validation import violations
from gatewright.text.yaml_values import KeyPath, Parsed, Position

FILE_NAME = "gatewright.tests.yaml"
FORMAT_VERSION = 1

_ACTIONS = ("bash", "read", "write", "edit", "tool", "prompt")
_START: Position = (1, 1)
_TOOL_NAME = re.compile(r"(?!mcp__)\w+|mcp__[\w-]+?__[\w-]+", re.ASCII)


class Case(NamedTuple):
    """`action` is the key that says what is tried, such as "bash", and `subject` is its value."""

    name: str
    line: int
    action: str
    subject: str
    expect: str = ""
    model_sees: str = ""
    content: str | None = None
    arguments: Json | None = None


class Suite(NamedTuple):
    cases: list[Case]
    plugins: list[Path]


def read_suite(path: Path, project: Path) -> Suite:
    """The first problem is raised, with its line."""
    parsed = parse_file(str(path))
    for position, problem in _problems(parsed, project):
        raise error_at(str(path), position, problem)
    entries = parsed.value["cases"]
    if not entries:
        raise NothingToCheckError(
            f"{path} has no cases. Add one, such as `- {{bash: git push --force, expect: deny}}`."
        )
    cases = [_case(entry, parsed.values.get(("cases", index), _START)) for index, entry in enumerate(entries)]
    return Suite(cases, [(project / folder).resolve() for folder in parsed.value.get("plugins", [])])


def _problems(parsed: Parsed, project: Path) -> Iterator[tuple[Position, str]]:
    """Each step takes for granted that those before it found nothing."""
    for key_path, position in parsed.duplicates:
        yield position, f"`{key_path[-1]}` is given twice, so the first would be lost."
    if isinstance(parsed.value, dict):
        version = parsed.value.get("version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            yield parsed.values.get(("version",), _START), f"Version {version} needs a newer gatewright."
    # A misspelt key is the cause of the missing one, so it comes first.
    for violation in sorted(violations(parsed.value, "tests"), key=lambda each: not each.is_about_key):
        positions = parsed.keys if violation.is_about_key else parsed.values
        problem = f"{violation.problem}."
        if violation.suggestion:
            problem += f" Did you mean `{violation.suggestion}`?"
        yield positions.get(violation.path, _START), problem
    for index, folder in enumerate(parsed.value.get("plugins", [])):
        if not (project / folder).is_dir():
            yield parsed.values.get(("plugins", index), _START), f"There is no folder `{folder}` in {project}."
    for index, entry in enumerate(parsed.value["cases"] or []):
        for keys, problem in _case_problems(entry):
            yield parsed.values.get(("cases", index, *keys), _START), problem


def _case_problems(entry: Json) -> Iterator[tuple[KeyPath, str]]:
    actions = [key for key in entry if key in _ACTIONS]
    if not actions:
        yield (), "This case tries nothing. Give it one of `bash`, `read`, `write`, `edit`, `tool` and `prompt`."
    if len(actions) > 1:
        yield (actions[1],), f"This case has both `{actions[0]}` and `{actions[1]}`. Make two cases of it."
    action = actions[0]
    for key in (action, "model-sees"):
        if key in entry and not entry[key].strip():
            yield (key,), f"`{key}` is empty."
    if "\0" in entry[action]:
        yield (action,), f"`{action}` holds a null character."
    if "expect" not in entry and "model-sees" not in entry:
        yield (), "This case expects nothing. Add `expect: deny`, `allow` or `ask`, or `model-sees: TEXT`."
    if "input" in entry and action != "tool":
        yield ("input",), "`input` goes only with `tool`."
    if "content" in entry and action not in ("write", "edit"):
        yield ("content",), "`content` goes only with `write` or `edit`."
    if action == "prompt" and entry.get("expect") == "ask":
        yield ("expect",), "Claude Code never asks about a prompt. Expect `allow` or `deny`."
    if action == "tool" and not _TOOL_NAME.fullmatch(entry["tool"]):
        yield (
            ("tool",),
            "`tool` takes a name alone, such as `WebFetch` or `mcp__github__merge`. Put the rest in `input`.",
        )


def _case(entry: Json, position: Position) -> Case:
    action = next(key for key in _ACTIONS if key in entry)
    subject = entry[action]
    described = [subject]
    described += [value for value in entry.get("input", {}).values() if isinstance(value, str)][:1]
    default_name = clipped(f"{action}: {' '.join(described).strip()}", 100)
    return Case(
        name=str(entry.get("name", "")) or default_name,
        line=position[0],
        action=action,
        subject=subject,
        expect=entry.get("expect", ""),
        model_sees=entry.get("model-sees", ""),
        content=entry.get("content"),
        arguments=entry.get("input"),
    )
