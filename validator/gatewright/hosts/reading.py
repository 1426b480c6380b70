"""The input and output of a reader, which is a function that models how a host reads one kind of file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from gatewright.text.source import Source
from gatewright.text.yaml_values import KeyPath

Kind = Literal[
    "skill",
    "command",
    "agent",
    "settings file",
    "hook file",
    "MCP file",
    "manifest",
    "instruction file",
    "rule file",
    "output style",
]


@dataclass(frozen=True)
class Placement:
    """Where a file is in a host's folder."""

    parts: tuple[str, ...]
    """Its path below skills/, commands/ or agents/, such as ("tidy", "SKILL.md")."""
    is_symlink: bool = False
    plugin: str = ""
    """The name of the plugin that it belongs to, if any."""
    read_sibling: Callable[[str], str] = lambda name: ""
    """Reads another file in the host's folder, such as its configuration. A missing file reads as ""."""


class HostFault(NamedTuple):
    """Something that does not work in a host."""

    why: str
    remedy: str
    """A sentence that says what to do."""
    is_doubtful: bool = False
    """Whether it might work after all, as a name from a newer release of the host would."""
    path: KeyPath = ()
    """The path to the key at fault."""


@dataclass(frozen=True)
class Reading:
    """A host's verdict on a file. `reason`, `remedy` and `line` apply only if the file is not loaded."""

    loaded: bool
    name: str = ""
    description: str = ""
    """If this is empty, the model is never told of the file."""
    reason: str = ""
    """The end of a sentence such as "Codex drops this skill: ..."."""
    remedy: str = ""
    """A sentence that says what to do."""
    line: int = 1
    """The line at fault."""
    losses: tuple[tuple[int, HostFault], ...] = ()
    """What the host ignores in a file that it loads, each with its line."""


Readers = dict[Kind, Callable[[Source, Placement], Reading]]
"""A host's reader for each kind of file that it loads."""


def dropped(reason: str, remedy: str, line: int = 1) -> Reading:
    """The verdict on a file that the host does not load, which is also called a refusal."""
    return Reading(loaded=False, reason=reason, remedy=remedy, line=line)
