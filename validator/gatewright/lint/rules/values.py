"""The header's values, against the schema for its kind of file."""

from collections.abc import Iterator
from typing import Any

from gatewright.hosts.claude.loader import parse_boolean
from gatewright.lint.unit import Unit
from gatewright.report.examples import skill_with
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.similar import near_miss, squashed
from gatewright.text.source import Edit
from gatewright.text.validation import schema, violations
from gatewright.text.yaml_values import as_text

INVALID_VALUE = Rule(
    "invalid-value",
    "error",
    "A value is not one that the key takes. A boolean may be quoted, or yes, no, on, off, 1 or 0; anything else "
    "counts as false.",
    bad=skill_with("disable-model-invocation: ture"),
    good=skill_with('disable-model-invocation: "yes"'),
)


def check(unit: Unit) -> Iterator[Finding]:
    properties = schema(unit.kind)["properties"]
    values = {}
    for key, value in unit.claude.fields.items():
        if key in properties and _needs_validation(key, value):
            values[key] = _as_host_reads(value, properties[key])
    if not values:
        return

    if isinstance(values.get("effort"), int):
        del values["effort"]
    if values.get("memory") in (False, "none"):
        del values["memory"]  # it gets none, as was meant
    if _is_background_note(values.get("context")):
        del values["context"]
    if _describes_unused_arguments(unit, values.get("arguments")):
        del values["arguments"]
    colour = values.get("color")
    if isinstance(colour, str) and not near_miss(colour, properties["color"]["enum"]):
        del values["color"]  # another colour is a matter of taste; only a slip is worth a word

    # Other rules report a missing name or description.
    for violation in violations({"name": "", "description": ""} | values, unit.kind):
        key = str(violation.path[0])
        message = f"{violation.problem}. {properties[key]['x-if-invalid']}."
        help = "Correct the value, or remove the key."
        edits = []
        if violation.suggestion:
            help = f"Did you mean `{violation.suggestion}`?"
            edits = _respell(unit, key, as_text(values[key]), violation.suggestion)
        is_left_blank = values[key] is None and key != "user-invocable"
        doubtful = properties[key].get("x-severity") == "warning" or is_left_blank
        offset = unit.value_offset(key)
        yield INVALID_VALUE.at(unit.source, offset, message, help, doubtful=doubtful, minor=key == "color", edits=edits)


def _is_background_note(context: Any) -> bool:
    """Whether `context` holds the author's own notes, or a word that shows no wish for a fork."""
    if context in ("none", "inherit", "main", "default", "current"):
        return True
    is_prose = isinstance(context, str) and len(context.split()) > 3
    return (is_prose or isinstance(context, list | dict)) and "fork" not in context


def _describes_unused_arguments(unit: Unit, arguments: Any) -> bool:
    """Whether `arguments` only documents them, as entries with a `name` that no placeholder in the body uses."""
    if not isinstance(arguments, list) or not all(isinstance(entry, dict) for entry in arguments):
        return False
    body = unit.source.text[unit.claude.body_start :]
    names = [as_text(entry.get("name")) for entry in arguments]
    return not any(f"{opening}{name}" in body for name in names for opening in ("$", "${", "{{", "$ARGUMENTS."))


def _needs_validation(key: str, value: Any) -> bool:
    """Any text will do for a name or a description, and most headers have nothing else."""
    return key not in ("name", "description") or not isinstance(value, str)


def _as_host_reads(value: Any, key_schema: dict[str, Any]) -> Any:
    """Convert a value as Claude Code does before it looks at it, such as "yes" to True."""
    expected_type = key_schema.get("type")
    if expected_type == "boolean" and parse_boolean(value) is not None:
        return parse_boolean(value)
    if not isinstance(value, str):
        return value
    if expected_type == "integer" and value.isdecimal() and len(value) < 10:
        return int(value)
    is_effort_level = "max" in key_schema.get("enum", ())
    if is_effort_level:
        return value.lower()
    return value


def _respell(unit: Unit, key: str, written: str, suggestion: str) -> list[Edit]:
    """The edit that corrects a value, if it differs from the suggestion only in letter case or punctuation."""
    if squashed(suggestion) != squashed(written):
        return []
    start = unit.value_offset(key, written)
    if start > 0 and unit.source.text.startswith(written, start):
        return [Edit(start, start + len(written), suggestion)]
    return []
