"""The header's keys, against the schemas and against each other."""

import os
import re
from collections.abc import Iterator
from typing import Any

from gatewright.hosts.claude.tools import granted_tools, is_known, tool_list, tool_name
from gatewright.lint.rules import required_keys, values
from gatewright.lint.unit import Unit
from gatewright.report.examples import agent, skill_with
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import near_miss, squashed
from gatewright.text.source import Edit
from gatewright.text.terminal import clipped
from gatewright.text.validation import schema
from gatewright.text.yaml_values import as_text

MISSPELT_KEY = Rule(
    "misspelt-key",
    "error",
    "A key is a slip for one that Claude Code reads. The host ignores it without a word.",
    bad=skill_with("disable_model_invocation: true"),
    good=skill_with("disable-model-invocation: true"),
)
KEY_OF_OTHER_KIND = Rule(
    "key-of-other-kind",
    "error",
    "A key belongs to another kind of file. Agents take `tools` and skills take `allowed-tools`, and each ignores "
    "the other's. `tools` in a skill is a warning, as it costs only a prompt for permission.",
    bad=agent("allowed-tools: Read"),
    good=agent("tools: Read"),
)
UNKNOWN_KEY = Rule(
    "unknown-key",
    "warning",
    "Claude Code does not read this key. Common catalogue keys such as `version`, `author` and `tags` are let through, "
    "as are mere labels in a marketplace or where several files have some, and the keys in `lint.allowed-keys`.",
    bad=skill_with("timeout: 30"),
    good=skill_with("version: 1.2.0"),
)
KEY_WITHOUT_EFFECT = Rule(
    "key-without-effect",
    "error",
    "A known key does nothing where it stands. `agent` needs `context: fork`, a command outside a plugin ignores "
    "`name`, and a plugin's agents ignore `hooks`, `mcpServers` and `permissionMode`. A lenient mode is minor if the "
    "README has people copy the agents to `.claude/agents`.",
    bad=skill_with("agent: Explore"),
    good=skill_with("context: fork\nagent: Explore"),
)
UNREACHABLE = Rule(
    "skill-unreachable",
    "error",
    "Neither a person nor the model can start this skill.",
    bad=skill_with("user-invocable: false\ndisable-model-invocation: true"),
    good=skill_with("user-invocable: false"),
)

_CATALOGUE_KEYS = frozenset([
    "author", "authors", "capabilities", "categories", "category", "compatible-with", "created", "date",
    "date_added", "dependencies", "displayName", "domain", "emoji", "homepage", "icon", "id", "keywords",
    "language", "languages", "level", "library", "library_version", "maintainer", "mode", "owner", "platforms",
    "priority", "references", "related", "repo", "repository", "requires", "risk", "role", "scope", "source",
    "sources", "status", "summary", "tags", "tier", "title", "type", "updated", "url", "usage", "version", "vibe",
    "changelog", "complexity", "difficulty", "last_updated", "last-updated", "lastUpdated", "platform", "slug",
    "subtask", "examples",
])  # fmt: skip
_LABELS_OF_OTHER_KINDS = ("color", "license", "metadata", "compatibility", "argument-hint")
# Misspelt keys, squashed, with the value that asks for what happens anyway.
_HARMLESS_SLIPS = (
    ("userinvocable", True),
    ("userinvokable", True),
    ("invocable", True),
    ("disablemodelinvocation", False),
)
_ASK_FOR_NOTHING: tuple[tuple[str, object], ...] = (("alwaysApply", False), ("tools", []), ("agent", True))
# For a squashed key of one kind of file, the key that does its work in another.
_COUNTERPARTS = {"allowedtools": "tools", "tools": "allowed-tools", "whentouse": "description"}
_IF_IGNORED = {
    "tools": ", so the agent gets every tool",
    "disallowedTools": ", so the agent keeps those tools",
    "disallowed-tools": ", so those tools stay available",
    "allowed-tools": ", so no tool is approved in advance",
    "disable-model-invocation": ", so the model can still start this",
    "user-invocable": ", so this stays in the menu",
    "description": ", so the model is not shown this text",
    "when_to_use": ", so the model is not shown this text",
}
_SAYS_WHEN_TO_USE = lazy_pattern(r"(?i)trigger|activat|when|not[-_]?for|proactive")
TELLS_WHEN_TO_USE = lazy_pattern(r"(?i)\buse[ds]?\b(?: \w+){0,3} (?:when|whenever|for|before|after|if)\b|\btrigger")
_PROMISES_AN_EFFECT = lazy_pattern(
    r"(?i)tool|model|timeout|^auto|always|allow|deny|permission|glob|^max|^(?:en|dis)abled?$|readonly|invo[ck]"
)
_ONLY_DESCRIBES = lazy_pattern(r"(?i)hint|estimate|prefer|recommend|require|toolchain|used$")
_IGNORED_IN_A_PLUGIN = ("hooks", "mcpServers", "permissionMode")
_LIMITS = ("disable-model-invocation", "disallowed-tools", "disallowedTools", "isolation", "maxTurns", "permissionMode")
_WAYS_TO_CALL = ("shortcut", "alias", "aliases")
_FILES_FOR_A_HOUSE_LABEL = 2
_FILES_FOR_A_HOUSE_SETTING = 5
_KEYS_OF_A_HOUSE_SCHEME = 3
# A description of this many characters is enough for the model to choose by.
_TELLING_DESCRIPTION = 50
# A name with capitals or spaces is a title, and promises nothing.
_COMMAND_NAME = lazy_pattern(r"[a-z][a-z\d:-]*")


def check(unit: Unit, faulty_lines: set[int]) -> Iterator[Finding]:
    """Check the keys, and then the values on lines that have no finding yet.

    `faulty_lines` have a finding on how they are parsed, which explains whatever else is odd about them.
    """
    findings = [*_check_unknown_keys(unit), *_check_keys_without_effect(unit)]
    has_misspelt_key = any(finding.rule == MISSPELT_KEY.id for finding in findings)
    if not faulty_lines and not has_misspelt_key:
        findings += required_keys.check(unit)
    yield from findings

    reported_lines = faulty_lines | {finding.line for finding in findings}
    for finding in values.check(unit):
        if finding.line not in reported_lines:
            yield finding

    if _is_unreachable(unit):
        offset = max(unit.key_offset("user-invocable"), unit.key_offset("disable-model-invocation"))
        message = f"With both keys set, neither a person nor the model can start this {unit.kind} in Claude Code."
        yield UNREACHABLE.at(unit.source, offset, message, "Remove `user-invocable` or `disable-model-invocation`.")


def _is_unreachable(unit: Unit) -> bool:
    if unit.kind == "agent" or unit.claude.can_be_started:
        return False
    # Another file may send the model to this one by its path.
    return "/".join(unit.place.placement.parts) not in unit.index.text_that_loads


def _check_unknown_keys(unit: Unit) -> Iterator[Finding]:
    fields = unit.claude.fields
    known = schema(unit.kind)["properties"]
    for key, value in fields.items():
        if key in known or key in unit.config.allowed_keys or _is_harmless(key, value, known):
            continue
        finding = _explain_ignored_key(unit, key, known)
        if finding:
            yield finding
        elif not (_may_be_for_another_host(unit, key) or _is_house_label(unit, key) or _is_said_anyway(unit, key)):
            message = f"Claude Code ignores `{clipped(key)}`."
            help = "Remove it, move it under `metadata`, or list it in `lint.allowed-keys`."
            if _SAYS_WHEN_TO_USE.search(key):
                help = "The model chooses by `description` alone, so say it there."
            minor = _is_told_by_description(unit, key)
            yield UNKNOWN_KEY.at(unit.source, unit.key_offset(key), message, help, minor=minor)


def _is_house_label(unit: Unit, key: str) -> bool:
    """Whether a pack keeps this key for its own catalogue, and nobody would expect the host to act on it."""
    # A header with several keys of its own follows some scheme other than the host's.
    own_keys = unit.claude.fields.keys() - schema(unit.kind)["properties"].keys()
    follows_a_scheme = len(own_keys) >= _KEYS_OF_A_HOUSE_SCHEME
    if _SAYS_WHEN_TO_USE.search(key):
        return follows_a_scheme and unit.index.key_counts[key] >= _FILES_FOR_A_HOUSE_SETTING
    if key == "tools" or _ONLY_DESCRIBES.search(key):
        return True
    if _PROMISES_AN_EFFECT.search(key):
        fewest_files = _FILES_FOR_A_HOUSE_LABEL if follows_a_scheme else _FILES_FOR_A_HOUSE_SETTING
        return unit.index.key_counts[key] >= fewest_files
    if key not in _WAYS_TO_CALL and (follows_a_scheme or _pack_has_labels(unit)):
        return True
    return unit.index.key_counts[key] >= _FILES_FOR_A_HOUSE_LABEL


def _pack_has_labels(unit: Unit) -> bool:
    """Whether the author is used to keeping keys that no host reads: on several files, or for a marketplace."""
    if len(unit.pack.marketplace) > 1:
        return True
    hosts_keys = schema("skill")["properties"].keys() | schema("agent")["properties"].keys()
    counts = unit.index.key_counts
    return any(counts[key] >= _FILES_FOR_A_HOUSE_LABEL for key in counts.keys() - hosts_keys)


def _is_said_anyway(unit: Unit, key: str) -> bool:
    """Whether a key such as `triggers` only repeats the command's name, or what the description already tells."""
    if unit.claude.fields[key] == f"/{unit.claude.name}":
        return True
    if not _SAYS_WHEN_TO_USE.search(key):
        return False
    return bool(TELLS_WHEN_TO_USE.search(unit.claude.uncut_description))


def _may_be_for_another_host(unit: Unit, key: str) -> bool:
    fields = unit.claude.fields
    return unit.is_for_others or (key == "globs" and ("paths" in fields or "alwaysApply" in fields))


def _is_harmless(key: str, value: Any, known: dict[str, Any]) -> bool:
    """Whether this is a label, which nobody expects the host to act on, or a slip that changes nothing."""
    if key.startswith(("x-", "<!--")) or (squashed(key), value) in _HARMLESS_SLIPS:
        return True
    if key == "context" and value == "fork":
        return True  # only an agent lacks this key, and it has a context of its own anyway
    if key == "user-invocable":
        return True  # only an agent lacks this key, and it is in no menu of commands
    if (key, value) in _ASK_FOR_NOTHING:
        return True
    lower = key.lower()
    if lower in known:
        return False
    if key in _CATALOGUE_KEYS or lower in _CATALOGUE_KEYS or key in _LABELS_OF_OTHER_KINDS:
        return True
    words = re.split("[-_]", lower)
    return words[0] in ("author", "compatible", "source") or words[-1] in ("date", "version")


def _explain_ignored_key(unit: Unit, key: str, known: dict[str, Any]) -> Finding | None:
    """The finding for a key that is misspelt or belongs to another kind of file, if this is one."""
    fields = unit.claude.fields
    meant = near_miss(key, known)
    if key == f"{meant}s" and isinstance(fields[key], list | dict):
        meant = None  # a list of agents or models is the author's own
    if meant and meant not in fields:
        return _misspelt_key(unit, key, meant)

    counterpart = None
    if not meant:
        counterpart = _COUNTERPARTS.get(squashed(key))
    if counterpart in known and counterpart != "description" and counterpart not in fields:
        finding = _check_tools_key(unit, key, counterpart)
        if finding:
            return finding
    if key == "tools" and counterpart not in fields:
        return None  # a list of what a skill uses

    kind = _kind_with_key(unit, key)
    if not kind:
        return None
    message = f"Claude Code ignores `{clipped(key)}` here: it is a key of {kind}s."
    offset = unit.key_offset(key)
    if key in _LIMITS:
        return KEY_OF_OTHER_KIND.at(unit.source, offset, message, "Remove it.")
    minor = _is_house_label(unit, key) or _is_told_by_description(unit, key)
    return KEY_OF_OTHER_KIND.at(unit.source, offset, message, "Remove it.", doubtful=True, minor=minor)


def _is_told_by_description(unit: Unit, key: str) -> bool:
    return bool(_SAYS_WHEN_TO_USE.search(key)) and len(unit.claude.description) >= _TELLING_DESCRIPTION


def _misspelt_key(unit: Unit, key: str, meant: str) -> Finding:
    edits = []
    if squashed(key) == squashed(meant) or len(key) > 8:
        edits = _rename_key(unit, key, meant)
    changes_nothing = _would_change_nothing(unit, meant, unit.claude.fields[key])
    effect = "" if changes_nothing else _IF_IGNORED.get(meant, "")
    return MISSPELT_KEY.at(
        unit.source,
        unit.key_offset(key),
        f"Claude Code ignores `{clipped(key)}`{effect}.",
        f"Did you mean `{meant}`?",
        edits=edits,
        doubtful=key in (f"{meant}s", "skill") or meant in _LABELS_OF_OTHER_KINDS,
        minor=changes_nothing,
    )


def _would_change_nothing(unit: Unit, key: str, value: Any) -> bool:
    """Whether an agent would work just as it does now if it had this key."""
    if unit.kind != "agent":
        return False
    if unit.pack.plugin and key in _IGNORED_IN_A_PLUGIN:
        return True
    if key == "disallowedTools":
        granted = granted_tools(unit.claude.fields)
        return granted is not None and {tool_name(tool) for tool in tool_list(value)}.isdisjoint(granted)
    return key == "mcpServers" and _only_names_servers(value)


def _check_tools_key(unit: Unit, key: str, counterpart: str) -> Finding | None:
    """Report `allowed-tools` in an agent, or `tools` in a skill if it lists Claude Code's tools."""
    if unit.kind == "agent":
        edits = _rename_key(unit, key, counterpart)
    elif _is_meant_for_the_host(unit, tool_list(unit.claude.fields[key])):
        edits = []  # renaming a skill's `tools` would approve them all, which its author may not want
    else:
        return None
    message = f"Claude Code ignores `{clipped(key)}` in this kind of file{_IF_IGNORED[counterpart]}."
    help = f"Did you mean `{counterpart}`?"
    doubtful = unit.kind != "agent"
    return KEY_OF_OTHER_KIND.at(unit.source, unit.key_offset(key), message, help, doubtful=doubtful, edits=edits)


def _is_meant_for_the_host(unit: Unit, tools: list[str]) -> bool:
    """A skill's `tools` may list programs. On several files, it is a label that says what each skill uses."""
    if unit.index.key_counts["tools"] >= _FILES_FOR_A_HOUSE_LABEL:
        return False
    return any(is_known(tool_name(tool)) for tool in tools)


def _rename_key(unit: Unit, key: str, new_key: str) -> list[Edit]:
    offset = unit.key_offset(key)
    if not unit.source.text.startswith(key, offset):
        return []
    return [Edit(offset, offset + len(key), new_key)]


def _kind_with_key(unit: Unit, key: str) -> str | None:
    """Another kind of file whose header takes this key."""
    for kind in ("skill", "agent"):
        if kind != unit.kind and key in schema(kind)["properties"]:
            return kind
    return None


def _check_keys_without_effect(unit: Unit) -> Iterator[Finding]:
    fields = unit.claude.fields
    if unit.kind != "agent" and fields.get("agent") and not near_miss(as_text(fields.get("context")), ["fork"]):
        message = "Without `context: fork`, Claude Code ignores `agent` and runs this in the main conversation."
        # A body that names the agent starts it itself.
        first_name = as_text(fields["agent"]).partition(",")[0]
        is_a_label = first_name in unit.source.text[unit.claude.body_start :]
        yield KEY_WITHOUT_EFFECT.at(
            unit.source, unit.key_offset("agent"), message, "Add `context: fork`.", minor=is_a_label
        )
    if unit.kind == "command" and unit.pack.host and not unit.pack.plugin:
        yield from _check_command_name(unit)
    if unit.kind == "agent" and unit.pack.plugin:
        for key in _IGNORED_IN_A_PLUGIN:
            if key in fields and fields[key] != "default" and not _is_read_only_anyway(unit, key):
                message = f"Claude Code ignores `{key}` in a plugin's agent."
                help = "Remove it, or move the agent to `.claude/agents`."
                # Losing a lenient mode costs prompts for permission, where losing a strict one lifts a limit.
                doubtful = key == "permissionMode" and fields[key] not in ("plan", "dontAsk")
                minor = _works_without(unit, key)
                offset = unit.key_offset(key)
                yield KEY_WITHOUT_EFFECT.at(unit.source, offset, message, help, doubtful=doubtful, minor=minor)


def _works_without(unit: Unit, key: str) -> bool:
    """Whether a plugin's agent does its work without this key, or the key is there for people who copy the agent."""
    value = unit.claude.fields[key]
    if key == "mcpServers":
        return _only_names_servers(value)
    if key != "permissionMode":
        return False
    if value == "plan":
        return "Write" in tool_list(unit.claude.fields.get("tools"))
    return ".claude/agents" in unit.files.text(os.path.join(unit.folders_above[-1], "README.md"))


def _only_names_servers(servers: Any) -> bool:
    """Whether these are servers that are set up elsewhere, which the agent can reach without the key."""
    if isinstance(servers, list):
        return all(isinstance(server, str) for server in servers)
    return isinstance(servers, str)


def _is_read_only_anyway(unit: Unit, key: str) -> bool:
    """Whether the key asks for plan mode, in an agent that has no tool with which to change a file."""
    tools = granted_tools(unit.claude.fields)
    if unit.claude.fields[key] != "plan" or tools is None:
        return False
    return {"Bash", "Edit", "NotebookEdit", "Write"}.isdisjoint(tools)


def _check_command_name(unit: Unit) -> Iterator[Finding]:
    declared = unit.claude.declared_name
    if not declared or not _COMMAND_NAME.fullmatch(declared):
        return
    actual = unit.claude.full_name
    file_stem = actual.rpartition(":")[2].partition(".")[0]  # as in `pm.agent`
    if not declared.replace("-", ":").endswith(file_stem.replace("-", ":")):
        message = f"Claude Code names a command by its path, so this is `/{actual}` and not `/{declared}`."
        help = "Rename the file, or remove the key."
        lacks_only_a_prefix = file_stem.endswith(f"-{declared}")
        offset = unit.key_offset("name")
        yield KEY_WITHOUT_EFFECT.at(unit.source, offset, message, help, doubtful=True, minor=lacks_only_a_prefix)
