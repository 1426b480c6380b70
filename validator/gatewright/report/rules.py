"""The one registry of rules. A rule is declared beside its check, with examples that the tests run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from gatewright.report.finding import Finding, Severity
from gatewright.text.source import Edit, Source

Example = Mapping[str, str]
"""Paths and their content. The first file is the one that the rule is about."""

BASE = "BASE"
"""In an example: the base commit's hash, and the folder of the files as they were at that commit."""

LOADED: dict[str, "Rule"] = {}
"""The rules whose modules are imported, which include the rule of any finding. `catalogue.py` has them all."""


@dataclass(frozen=True)
class Rule:
    id: str
    severity: Severity | Literal["off"]
    explanation: str
    bad: Example
    good: Example
    hosts: tuple[str, ...] = ()
    """The hosts to select for the examples, where the default will not do."""
    command: Literal["lint", "check", "attest"] = "lint"
    is_about_size: bool = False
    """Its line moves with every edit, so a baseline cannot know it by that."""
    depends_on_installation: bool = False
    """One file breaks it when it is installed one way and not another, so an idle suppression is no fault."""

    def __post_init__(self) -> None:
        LOADED[self.id] = self

    @property
    def summary(self) -> str:
        return self.explanation.partition(". ")[0].rstrip(".") + "."

    def at(
        self,
        source: Source,
        offset: int,
        message: str,
        help: str,
        *,
        doubtful: bool = False,
        minor: bool = False,
        edits: Iterable[Edit] = (),
    ) -> Finding:
        """A finding at an offset. A doubtful or a minor one is a warning whatever the rule's own severity."""
        before, after = source.line_around(offset, 101)
        if len(before) > 60:
            before = "..." + before[-57:]
        if len(before + after) > 100:
            after = after[: 97 - len(before)] + "..."
        severity: Severity = "warning"
        if self.severity == "error" and not doubtful and not minor:
            severity = "error"
        line, column = source.position(offset)
        excerpt, caret = before + after, len(before)
        return Finding(source.path, line, column, self.id, severity, message, help, excerpt, caret, tuple(edits), minor)


@cache
def rule_ids() -> tuple[str, ...]:
    """Those of every rule that can be configured, loaded or not. `scripts/generate_docs.py` writes the file."""
    return tuple(Path(__file__).with_name("rule_ids.txt").read_text(encoding="utf-8").split())
