"""Templates and examples of a set-up, which no host loads until someone has copied them and filled them in."""

import os
from collections.abc import Iterator
from dataclasses import replace

from gatewright.lint.packs import Pack, PackFile
from gatewright.report.finding import Finding
from gatewright.text.patterns import lazy_pattern

# templates, plugin-template, _skeleton, and Spec Kit's folder
_TEMPLATE_FOLDER = lazy_pattern(r"(?i)(?:.*[-_.])?(?:templates?|scaffolds?|skeletons?|boilerplates?)|\.specify")
_EXAMPLE_FOLDERS = ("example", "examples", "samples")
_RULES_ABOUT_WHAT_IS_ABSENT = frozenset([
    "broken-import", "broken-link", "missing-file", "server-never-starts", "stale-path", "unknown-agent",
    "unknown-command", "unknown-script", "unknown-skill",
])  # fmt: skip


def is_loose_template(place: PackFile, top: str) -> bool:
    """Whether a command or an agent lies among the templates below `top`, in no plugin and no host's folder."""
    if place.pack.host or place.kind not in ("command", "agent"):
        return False
    return any(_TEMPLATE_FOLDER.fullmatch(name) for name in _folders_between(top, place.pack))


def is_scaffold(pack: Pack, repository: str | None) -> bool:
    """Whether a pack lies among its repository's templates or examples, and no marketplace offers it."""
    if pack.is_unclaimed:
        return False  # an installer's copy for another program, which is used as it is
    if not repository or pack.root in pack.marketplace.values():
        return False
    return any(
        name in _EXAMPLE_FOLDERS or _TEMPLATE_FOLDER.fullmatch(name) for name in _folders_between(repository, pack)
    )


def for_a_scaffold(findings: Iterator[Finding]) -> Iterator[Finding]:
    """Whoever copies a scaffold adds what it lacks. Its other faults are copied too, but break nothing yet."""
    for finding in findings:
        if finding.rule not in _RULES_ABOUT_WHAT_IS_ABSENT:
            yield replace(finding, severity="warning")


def _folders_between(top: str, pack: Pack) -> list[str]:
    if not pack.root.startswith(top + os.sep):
        return []
    return pack.root.removeprefix(top + os.sep).split(os.sep)
