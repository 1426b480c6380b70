"""Whether a name can be typed, was meant as one, and is free of Claude Code's own."""

import os
from collections.abc import Iterator

from gatewright.hosts.claude import known
from gatewright.lint.rules.places import is_shipped_as_plugin
from gatewright.lint.unit import Unit
from gatewright.report.examples import moved, skill
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern

_COMMAND = "Sort the entries.\n"
# A project that has its own way of doing these means to replace the host's.
_REPLACEABLE = {
    "changelog", "code-review", "debug", "deep-research", "diff", "insights", "memory", "plan", "pr-comments",
    "release-notes", "reset", "review", "run", "security-review", "simplify", "stats", "status", "verify",
}  # fmt: skip
# Few people would miss these, and the ones that the host only documents are mostly second names for others.
_SELDOM_TYPED = {
    "batch", "bug", "dataviz", "focus", "goal", "mobile", "peers", "plugin-authoring", "powerup", "radio", "stickers",
    "tasks", "team-onboarding", "tui", *known.data("claude-code")["documented-commands"],
}  # fmt: skip
_SAYS_IT_REPLACES = lazy_pattern(r"(?i)\b(?:overrid|replac|shadow)\w+ (?:\S+ ){0,4}built-?in\b")
_DOCUMENT_NAMES = ("readme.md", "changelog.md", "claude.md")

ACCIDENTAL_COMMAND = Rule(
    "accidental-command",
    "warning",
    "Every Markdown file in commands/ becomes a command and is listed to the model, a README too.",
    bad={".claude/commands/README.md": "# About these commands\n"},
    good={".claude/commands/update-readme.md": "Update the README.\n"},
)
UNTYPABLE = Rule(
    "name-cannot-be-typed",
    "error",
    "A name with a space cannot be typed. Claude Code takes the first word as the name and the rest as arguments.",
    bad=moved(skill(), ".claude/skills/tidy up/SKILL.md"),
    good=moved(skill(), ".claude/skills/tidy-up/SKILL.md"),
)
HIDES_BUILTIN = Rule(
    "name-hides-builtin",
    "warning",
    "A skill, command or agent has the name of a built-in one, and wins over it. A plugin's are prefixed and hide "
    "nothing. Names that teams mean to replace, such as `/review`, and ones that few people type are minor, as is one "
    "that the project documents or that says it replaces the built-in.",
    bad={".claude/commands/compact.md": _COMMAND},
    good={".claude/commands/docs/compact.md": _COMMAND},
    depends_on_installation=True,
)


def check(unit: Unit) -> Iterator[Finding]:
    name = unit.claude.name
    if unit.kind == "command" and _is_documentation(unit):
        message = f"Claude Code makes this file the command `/{unit.claude.full_name}` and lists it to the model."
        is_index_of_a_group = len(unit.place.placement.parts) > 1
        help = "Move it out of the commands folder."
        yield ACCIDENTAL_COMMAND.at(unit.source, 0, message, help, minor=is_index_of_a_group)
    if unit.kind != "agent" and " " in name and unit.claude.person_may_call:
        words = name.split() or [""]
        message = f"Typing `/{name}` in Claude Code looks for `/{words[0]}`."
        yield UNTYPABLE.at(unit.source, 0, message, "Use hyphens in the name.", doubtful=not unit.pack.host)
    if not unit.pack.plugin and not unit.is_for_others and not _may_get_a_prefix(unit):
        yield from _check_builtin(unit, name)


def _may_get_a_prefix(unit: Unit) -> bool:
    """Whether a file lies deep in a repository, from where an installer may put it under any name, or nowhere."""
    return not unit.pack.host and unit.repository not in (None, unit.pack.root, unit.folder)


def _is_documentation(unit: Unit) -> bool:
    """Whether a file among the commands is a README or the like, and was not written as a command."""
    file_name = unit.place.placement.parts[-1]
    if file_name.lower() not in _DOCUMENT_NAMES:
        return False
    if "description" in unit.claude.fields or "$ARGUMENTS" in unit.source.text:
        return False
    stem = os.path.splitext(file_name)[0]
    # A command that writes a README begins with an order, and a README with a title.
    return stem.isupper() or (unit.claude.name.endswith("readme") and unit.source.text.startswith("#"))


def _check_builtin(unit: Unit, name: str) -> Iterator[Finding]:
    if unit.kind == "agent" and name in known.AGENTS:
        shown = f"agent `{name}`"
    elif unit.kind != "agent" and name in known.COMMANDS:
        shown = f"`/{name}`"
    else:
        return

    if name in known.NEVER_REPLACED and unit.pack.project_unless_home:
        message = f"In a project, Claude Code keeps its own {shown}, so this one is never used."
    elif not unit.pack.host:
        message = f"Once it is copied into `.claude`, this hides Claude Code's own {shown}."
    else:
        message = f"This hides Claude Code's own {shown}."
    help = "Rename it, or suppress this with your reason."
    is_expendable = unit.kind != "agent" and (name in _REPLACEABLE or name in _SELDOM_TYPED)
    # A plugin that is kept in `.claude` reaches its users with a prefix.
    minor = is_expendable or is_shipped_as_plugin(unit) or _is_documented(unit, name)
    yield HIDES_BUILTIN.at(unit.source, unit.value_offset("name"), message, help, minor=minor)


def _is_documented(unit: Unit, name: str) -> bool:
    """Whether the file speaks of the built-in, or the project of its own command, so that the name was chosen."""
    if _SAYS_IT_REPLACES.search(unit.source.text):
        return True
    paths = [os.path.join(unit.folders_above[-1], document) for document in ("README.md", "CLAUDE.md")]
    return unit.kind != "agent" and any(f"`/{name}`" in unit.files.text(path) for path in paths)
