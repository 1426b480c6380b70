"""The skills, commands and agents that the base had, and that a change removed, renamed or moved."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from gatewright.config import Config, Configs
from gatewright.hosts import DEFAULT_HOST
from gatewright.lint.change.base import Base, is_within
from gatewright.lint.change.renames import renames
from gatewright.lint.discovery import discover
from gatewright.lint.index import Member, Workspace
from gatewright.lint.kinds import PROMPTS


class Named(NamedTuple):
    """One name of a skill, a command or an agent. Its paths are those of the working tree."""

    name: str
    kind: str
    plugin: str
    host: str
    path: str
    root: str
    """The root of its pack."""
    project: str | None
    loads: bool

    @property
    def is_agent(self) -> bool:
        return self.kind == "agent"

    @property
    def full_name(self) -> str:
        if self.plugin:
            return f"{self.plugin}:{self.name}"
        return self.name

    @property
    def own_path(self) -> str:
        """The folder of a skill, or else the file."""
        if os.path.basename(self.path) == "SKILL.md":
            return os.path.dirname(self.path)
        return self.path

    def is_home_of(self, path: str) -> bool:
        return is_within(path, self.project or self.root)

    def reaches(self, path: str) -> bool:
        """Whether a file there could mean this one by its name. A project's own are known only inside it."""
        return self.project is None or self.is_home_of(path)


class Removed(NamedTuple):
    """A name or a path that the change took away."""

    old: Named
    successor: Named | None
    namesakes: list[Named]
    """Those that have the same name now."""
    newcomers: list[Named]
    """Those of them that the base did not have."""

    @property
    def has_lost_full_name(self) -> bool:
        return bool(self.old.plugin) and all(other.plugin != self.old.plugin for other in self.namesakes)

    def has_lost_name_in(self, path: str) -> bool:
        """Whether the name without a prefix meant this one in that file, and nothing has taken its place."""
        if not self.old.reaches(path):
            return False
        for other in self.namesakes:
            if not other.reaches(path):
                continue
            if other in self.newcomers or other.root == self.old.root:
                return False
            # Another host's copy is not what a mention starts, and nor is another plugin's in this one's own files.
            is_for_same_host = other.host in (self.old.host, DEFAULT_HOST)
            if is_for_same_host and (other.is_home_of(path) or not self.old.is_home_of(path)):
                return False
        return True


def removed_by_change(base: Base, targets: Sequence[str], workspace: Workspace, configs: Configs) -> list[Removed]:
    old_targets = [path for path in map(base.in_copy, targets) if os.path.lexists(path)]
    before = _names([base.copy, *old_targets], Workspace(), _ConfigsOfTree(base, configs), base.in_tree)
    after = _names([base.top, *targets], workspace, configs, os.path.abspath)
    renamed = renames(base, [each.path for each in before], [each.path for each in after], workspace.files)

    by_name: dict[tuple[bool, str], list[Named]] = {}
    by_path: dict[str, Named] = {}
    for each in after:
        by_path.setdefault(each.path, each)
        if each.loads:
            by_name.setdefault((each.is_agent, each.name), []).append(each)

    removed = []
    were_there = set(before)
    for old in before:
        namesakes = by_name.get((old.is_agent, old.name), [])
        successor = by_path.get(renamed.get(old.path, old.path))
        # A file that is still there and no longer loads has a finding of its own, which says why.
        is_broken = successor is not None and successor.path == old.path and not successor.loads
        if old.loads and old not in namesakes and not is_broken:
            newcomers = [other for other in namesakes if other not in were_there]
            removed.append(Removed(old, successor, namesakes, newcomers))
    return removed


class _ConfigsOfTree(Configs):
    """Today's configuration, applied to the copy, so that a skill that is only excluded now does not seem removed."""

    def __init__(self, base: Base, configs: Configs) -> None:
        super().__init__(isolated=configs.isolated)
        self._base = base
        self._configs = configs

    def at(self, folder: str) -> Config:
        config = self._configs.at(self._base.in_tree(folder))
        if not config.folder:
            return config
        return replace(config, folder=self._base.in_copy(config.folder))


def _names(targets: list[str], workspace: Workspace, configs: Configs, in_tree: Callable[[str], str]) -> list[Named]:
    names = []
    for place in discover(targets, workspace.layout, configs):
        if place.kind not in PROMPTS or place.pack.is_unclaimed:
            continue
        pack = place.pack
        member = Member(place, workspace.files)
        project = in_tree(pack.project) if pack.project else None
        path, root = in_tree(place.path), in_tree(pack.root)
        for name in _names_of(member):
            names.append(Named(name, place.kind, pack.plugin, pack.host, path, root, project, member.loads))
    return names


def _names_of(member: Member) -> list[str]:
    place = member.place
    name = member.name
    if not place.is_markdown:
        name = ":".join(place.placement.parts).removesuffix(".toml")
    elif place.kind == "command" and not place.pack.host:
        # Whoever copies a command from a collection may leave its folder behind.
        name = name.rpartition(":")[2]
    elif not name:
        name = os.path.basename(place.path).partition(".")[0]
    return list(dict.fromkeys([name, *member.aliases]))
