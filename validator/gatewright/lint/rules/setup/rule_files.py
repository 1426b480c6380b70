"""A file in `.claude/rules`, which loads in every conversation unless its `paths` say when."""

import re
from collections.abc import Iterator

from gatewright.lint.rules import header
from gatewright.lint.rules.values import INVALID_VALUE
from gatewright.lint.unit import Unit
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import squashed
from gatewright.text.terminal import clipped
from gatewright.text.yaml_values import as_text

ALWAYS_LOADED = Rule(
    "rule-always-loaded",
    "error",
    "A rule is scoped with another program's key, such as `globs` or `applyTo`. Claude Code reads only `paths`, so "
    "the rule loads in every conversation.",
    bad={".claude/rules/go.md": '---\nglobs: "**/*.go"\n---\nRun gofmt.\n'},
    good={".claude/rules/go.md": '---\npaths: ["**/*.go"]\nglobs: "**/*.go"\n---\nRun gofmt.\n'},
)

# The keys, squashed, with which one program or another limits a rule to some files.
_SCOPE_KEYS = ("paths", "path", "globs", "glob", "applyto", "appliesto", "files", "filepatterns", "filematchpattern")
# Such as `[**/*.go]`, which is not YAML without quotes.
_UNQUOTED_LIST = lazy_pattern(r"\[.*\*.*\]")
# For each mistake in a glob: how to find it, why it fits nothing, and the remedy.
_GLOB_MISTAKES = (
    (r"^\./", "a pattern does not begin with `./`", "Remove that."),
    (r"[\w*]\\[\w*]", "a backslash does not separate folders", "Write `/`, on Windows too."),
    (r"\*\S* +\S*\*", "spaces do not separate patterns", "Write a list."),
)


def check(unit: Unit) -> Iterator[Finding]:
    fields = unit.claude.fields
    if unit.entry("paths"):
        # A fault in the header matters only if it costs the rule its `paths`.
        if "paths" not in fields:
            yield from header.check(unit)
        yield from _check_globs(unit)
    elif fields.get("alwaysApply") is not True:
        yield from _check_foreign_scope(unit)


def _check_foreign_scope(unit: Unit) -> Iterator[Finding]:
    for key, value in unit.claude.fields.items():
        # A glob of stars and slashes alone fits every file anyway.
        if squashed(key) in _SCOPE_KEYS and as_text(value).strip("*/"):
            message = f"Claude Code ignores `{key}`, so this rule loads in every conversation."
            names_topics = not any(sign in as_text(value) for sign in "*/.")
            yield ALWAYS_LOADED.at(unit.source, unit.key_offset(key), message, "Call it `paths`.", minor=names_topics)


def _check_globs(unit: Unit) -> Iterator[Finding]:
    value = unit.claude.fields.get("paths")
    if isinstance(value, str) and _UNQUOTED_LIST.fullmatch(value):
        message = "This list is not YAML, so Claude Code takes it for one pattern, and never loads the rule."
        yield INVALID_VALUE.at(unit.source, unit.value_offset("paths"), message, "Put each pattern in quotes.")
        return

    for item in as_text(value).split(","):
        glob = item.strip()
        for mistake, why, remedy in _GLOB_MISTAKES:
            if re.search(mistake, glob):
                message = f"No file fits `{clipped(glob)}`, so it never loads the rule: {why}."
                yield INVALID_VALUE.at(unit.source, unit.value_offset("paths", glob), message, remedy)
                break
