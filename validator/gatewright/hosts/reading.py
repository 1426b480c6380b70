"""What goes into a host's model of a file, and what comes out."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["skill", "command", "agent", "hook file", "manifest"]


@dataclass(frozen=True)
class Placement:
    """Where a file lies. `parts` is its path below skills/, commands/ or agents/, such as ("tidy", "SKILL.md")."""

    parts: tuple[str, ...]
    is_symlink: bool = False
    plugin: str = ""


@dataclass(frozen=True)
class Reading:
    """A host's verdict on a file.

    When the file is not `loaded`, `reason` completes "Codex drops this skill: ...", `remedy` is a sentence
    that says what to do, and `line` is the line at fault. An empty `description` means that the model is
    never told of the file.
    """

    loaded: bool
    name: str = ""
    description: str = ""
    reason: str = ""
    remedy: str = ""
    line: int = 1


def dropped(reason: str, remedy: str, line: int = 1) -> Reading:
    return Reading(False, reason=reason, remedy=remedy, line=line)
