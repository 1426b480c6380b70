"""Permission rules that match nothing. A dead deny rule looks like protection, and is none."""

import os
from collections.abc import Iterator
from typing import Any

from gatewright.hosts.claude.permissions import PATHS_JUDGED_AS, Use, split_rule, why_skipped, why_unmatched
from gatewright.hosts.reading import HostFault
from gatewright.lint.rules.calls import permission_fault
from gatewright.lint.rules.setup.examples import example
from gatewright.lint.rules.setup.tree import Tree
from gatewright.lint.unit import Unit
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern

MATCHES_NOTHING = Rule(
    "permission-matches-nothing",
    "error",
    "A permission rule is skipped, or no call can fit it. Paths are looked up only under `Read` and `Edit`, braces "
    "and variables are not expanded, and an absolute path begins with `//`. A rule that another makes up for is left "
    "alone, and an allow rule in `settings.local.json` is minor.",
    bad=example(".claude/settings.json", {"permissions": {"deny": ["Write(.env)"]}}),
    good=example(".claude/settings.json", {"permissions": {"deny": ["Write(.env)", "Edit(.env)", "Bash(rm:*)"]}}),
)

_EFFECTS: dict[Use, str] = {"allow": "allows nothing", "ask": "never asks", "deny": "denies nothing"}
_SYSTEM_PATH = lazy_pattern(r"/(?P<folder>Users|home|root|etc|tmp|var|usr|opt|private|mnt|Volumes|proc|sys|dev)/")

# Rules as pairs of a tool and a pattern, such as ("Bash", "rm:*"). The pattern is empty for a whole tool.
_ParsedRules = set[tuple[str, str]]


def check(tree: Tree) -> Iterator[Finding]:
    denied = _parse(tree.value.get("deny"))
    for use, effect in _EFFECTS.items():
        rules = tree.value.get(use)
        if not isinstance(rules, list):
            continue
        parsed = _parse(rules)
        for number, rule in enumerate(rules):
            fault = _rule_fault(tree.unit, rule, use, parsed, denied)
            if fault:
                # Claude Code saves a person's answers there, and one that is dead costs only another question.
                minor = use == "allow" and tree.unit.place.path.endswith(".local.json")
                message = f"This rule {effect}: {fault.why}."
                yield tree.at(
                    MATCHES_NOTHING, (use, number), message, fault.remedy, doubtful=fault.is_doubtful, minor=minor
                )


def _parse(rules: Any) -> _ParsedRules:
    if not isinstance(rules, list):
        return set()
    return {split_rule(rule) for rule in rules if isinstance(rule, str)}


def _rule_fault(unit: Unit, rule: Any, use: Use, same_list: _ParsedRules, denied: _ParsedRules) -> HostFault | None:
    if not isinstance(rule, str):
        return HostFault("it is not text", 'Write it as `"Tool(pattern)"`.')
    if _is_redundant(rule, use, same_list):
        return None
    fault = why_skipped(rule, use) or why_unmatched(rule, use) or _absolute_path_fault(unit, rule)
    if not fault:
        fault = permission_fault(unit, *split_rule(rule))
    if fault:
        return fault
    if use == "allow" and _is_denied(rule, denied):
        why = "a deny rule covers it, and denial always wins"
        return HostFault(why, "Narrow the deny rule, or remove this one.", is_doubtful=True)
    return None


def _is_redundant(rule: str, use: Use, same_list: _ParsedRules) -> bool:
    """Whether nothing is lost if this rule matches nothing, as it is needless or another does its work."""
    tool, pattern = split_rule(rule)
    if not pattern:
        return False
    if tool in ("MultiEdit", "LS"):
        return True  # a tool that is gone needs no permission
    judged_as = PATHS_JUDGED_AS.get(tool, tool)
    if (tool, "") in same_list or (judged_as, f"/{pattern}") in same_list:
        return True
    if judged_as == tool:
        return False

    if use == "allow" and judged_as == "Read":
        return True  # searching the project needs no permission
    if use == "deny" and ("Read", pattern) in same_list:
        return True  # a file that may not be read may not be edited
    return any(other_tool == judged_as and _covers(other, pattern) for other_tool, other in same_list)


def _covers(wider: str, pattern: str) -> bool:
    """Whether a rule's pattern fits every path that another's does. The empty one is for the whole tool."""
    return wider in (pattern, "") or (wider.endswith("**") and pattern.startswith(wider.removesuffix("**")))


def _absolute_path_fault(unit: Unit, rule: str) -> HostFault | None:
    tool, pattern = split_rule(rule)
    if tool not in ("Read", "Edit"):
        return None
    match = _SYSTEM_PATH.match(pattern)
    if not match or unit.files.exists(os.path.join(unit.pack.project or unit.folder, match["folder"])):
        return None
    # A project may well make a tmp/ or a var/ of its own.
    is_doubtful = match["folder"] in ("tmp", "var", "private", "dev")
    return HostFault("one `/` means the project's root, not the disk's", f"Write `{tool}(/{pattern})`.", is_doubtful)


def _is_denied(rule: str, denied: _ParsedRules) -> bool:
    tool, pattern = split_rule(rule)
    if (tool, "") in denied or (tool, pattern) in denied:
        return True
    if tool != "Bash":
        return False
    for denied_tool, denied_pattern in denied:
        if denied_tool == "Bash" and denied_pattern.endswith((":*", " *")):
            prefix = denied_pattern[:-2]
            if pattern.startswith(f"{prefix} "):
                return True
    return False
