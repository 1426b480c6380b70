"""One file being linted, with the parsed forms of it that the rules share."""

import os
from functools import cached_property
from typing import Any

from gatewright.config import Config
from gatewright.hosts import DEFAULT_HOST
from gatewright.hosts.claude.loader import Loaded
from gatewright.lint.index import PackIndex, Workspace
from gatewright.lint.packs import SHARED, PackFile
from gatewright.text.header import Entry, written_header
from gatewright.text.markdown import Markdown
from gatewright.text.source import Source

_READABLE_BY_CLAUDE = (DEFAULT_HOST, SHARED, "")
"""The values of `Pack.host` for Claude Code's own folder, `.agents` and a collection."""

# A repository with one of these at its top is a copy of someone's home.
_FILES_OF_A_HOME = (".zshrc", ".zshenv", ".bashrc", ".bash_profile", ".tmux.conf", ".vimrc", "zshrc", "bashrc")


class Unit:
    def __init__(
        self,
        place: PackFile,
        source: Source,
        workspace: Workspace,
        config: Config,
        hosts: tuple[str, ...],
    ) -> None:
        self.place = place
        self.kind = place.kind
        self.pack = place.pack
        self.folder = os.path.dirname(place.path)
        self.source = source
        self.workspace = workspace
        self.files = workspace.files
        self.config = config
        self.hosts = _hosts_for(place, hosts or config.hosts)
        if self._is_for_gemini_alone:
            self.hosts = ("gemini",)

        self.written_header = written_header(source.text) if place.is_markdown else None
        """The header as its author wrote it, whatever a host makes of it."""
        body_start = self.written_header.body if self.written_header else 0
        self.markdown = Markdown(source, body_start)

    @cached_property
    def claude(self) -> Loaded:
        """The file as Claude Code loads it."""
        return Loaded(self.source, self.kind, self.place.placement)

    @property
    def index(self) -> PackIndex:
        return self.workspace.index(self.pack)

    @property
    def is_for_claude(self) -> bool:
        """Whether Claude Code's keys and syntax apply. In another host's own folder they mean nothing."""
        if self.pack.is_unclaimed or self._is_for_gemini_alone:
            return False
        return DEFAULT_HOST in self.hosts or self.pack.host in _READABLE_BY_CLAUDE

    @property
    def is_agent_of_gemini_extension(self) -> bool:
        return self.kind == "agent" and self.files.has(self.pack.root, "gemini-extension.json")

    @property
    def _is_for_gemini_alone(self) -> bool:
        return not self.pack.host and not self.pack.marketplace and self.is_agent_of_gemini_extension

    @property
    def is_for_others(self) -> bool:
        """Whether the file is in `.agents` with no link from `.claude`, so that only other hosts read it."""
        if self.pack.host != SHARED:
            return False
        link = os.path.join(self.pack.root, "..", ".claude", f"{self.kind}s", *self.place.placement.parts)
        return self.files.real(os.path.normpath(link)) != self.files.real(self.place.path)

    @property
    def is_personal(self) -> bool:
        """Whether the file is in a host's folder among someone's dotfiles, and so is that person's for any project."""
        project = self.pack.project
        if not project or not self.place.path.startswith(self.pack.root + os.sep):
            return False
        if "dotfiles" in os.path.basename(self.repository or project).lower():
            return True
        return any(name in self.files.listing(project) for name in _FILES_OF_A_HOME)

    @property
    def is_in_plugin_below_top(self) -> bool:
        """Whether the file is in a plugin that is only a part of its repository or marketplace."""
        return bool(self.pack.plugin) and self.pack.root != self.folders_above[-1]

    @property
    def own_project(self) -> str | None:
        """The root of the project whose files the pack can be taken to speak of."""
        project = self.pack.project_unless_home
        # A `.claude` deep in a repository is as often a starter kit, meant for some other project.
        if project and self.repository in (None, project):
            return project
        return None

    @cached_property
    def project_settings(self) -> dict[str, Any]:
        """The `settings.json` in the host's folder. Empty for a plugin or a collection."""
        if not self.pack.project:
            return {}
        return self.files.json_object(os.path.join(self.pack.root, "settings.json"))

    @cached_property
    def repository(self) -> str | None:
        return self.workspace.layout.repository(self.folder)

    @cached_property
    def folders_above(self) -> list[str]:
        """The file's folder and each one above it, up to the root of its repository, project or marketplace."""
        top = self._top_folder()
        folders = [self.folder]
        while len(folders[-1]) > len(top):
            folders.append(os.path.dirname(folders[-1]))
        return folders

    def _top_folder(self) -> str:
        if self.repository:
            return self.repository
        plugin_folders = self.pack.marketplace.values()
        top = self.pack.project or os.path.commonpath([self.folder, *plugin_folders])
        if plugin_folders and top == self.pack.root:
            return os.path.dirname(top)
        return top

    def entry(self, key: str) -> Entry | None:
        """The header's entry for this key."""
        if not self.written_header:
            return None
        return self.written_header.entry(key)

    def key_offset(self, key: str) -> int:
        """Where a key of the header begins, or 0 if it is missing."""
        entry = self.entry(key)
        if not entry:
            return 0
        return entry.start

    def value_offset(self, key: str, word: str = "") -> int:
        """Where a key's value begins, or `word` within it. 0 if the key is missing."""
        entry = self.entry(key)
        if not entry:
            return 0
        if word:
            return entry.find(word)
        return entry.value_start


def _hosts_for(place: PackFile, selected: tuple[str, ...]) -> tuple[str, ...]:
    """The hosts to check a file for. A file in one host's own folder is for that host."""
    owner = place.pack.host
    if owner in _READABLE_BY_CLAUDE:
        return selected or (DEFAULT_HOST,)
    if place.kind != "skill":
        return (owner,)
    # Skills are portable, so the selection applies to them too.
    others = [host for host in selected if host != DEFAULT_HOST]
    return tuple(dict.fromkeys([owner, *others]))
