"""The rules for everything but prompts: settings, hooks, servers, manifests and instructions."""

from collections.abc import Callable, Iterator

from gatewright.hosts.reading import Kind
from gatewright.lint.rules import places
from gatewright.lint.rules.setup import (
    hooks,
    instructions,
    manifests,
    rule_files,
    servers,
    settings,
    styles,
)
from gatewright.lint.rules.setup.tree import Tree, json_tree
from gatewright.lint.unit import Unit
from gatewright.report.finding import Finding

__all__ = ["check", "hooks", "instructions"]

_JSON_CHECKS: dict[Kind, Callable[[Tree], Iterator[Finding]]] = {
    "settings file": settings.check,
    "hook file": manifests.check_hook_file,
    "MCP file": servers.check_file,
    "manifest": manifests.check,
}
_MARKDOWN_CHECKS: dict[Kind, Callable[[Unit], Iterator[Finding]]] = {
    "instruction file": instructions.check_size,
    "rule file": rule_files.check,
    "output style": styles.check,
}


def check(unit: Unit) -> Iterator[Finding]:
    if unit.place.move_advice:
        yield from places.check(unit)
    elif unit.kind in _MARKDOWN_CHECKS:
        yield from _MARKDOWN_CHECKS[unit.kind](unit)
    else:
        parsed = json_tree(unit)
        if isinstance(parsed, Finding):
            yield parsed
        else:
            yield from _JSON_CHECKS[unit.kind](parsed)
