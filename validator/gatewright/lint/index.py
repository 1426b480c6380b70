"""The names in each pack, for the rules that look beyond one file. Nothing is read until a rule asks."""

import os
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from gatewright.hosts.claude.loader import Loaded, name_from_path
from gatewright.lint.discovery import members
from gatewright.lint.layout import Layout, Pack, Place
from gatewright.text.similar import near_miss
from gatewright.text.source import Source, UnreadableError


class Member(NamedTuple):
    place: Place
    name: str
    declared_name: str
    model_may_call: bool
    listing_length: int


class PackIndex:
    def __init__(self, pack: Pack, layout: Layout) -> None:
        self.pack = pack
        self.places = members(pack, layout)

    @cached_property
    def members(self) -> list[Member]:
        """Those that load."""
        found = []
        for place in self.places:
            if self.pack.host == "claude-code" and place.why_unread:
                continue
            try:
                loaded = Loaded(Source.read(place.path), place.kind, place.placement)
            except UnreadableError:
                continue
            if not loaded.agent_fault:
                found.append(
                    Member(place, loaded.name, loaded.declared_name, loaded.model_may_call, len(loaded.listing))
                )
        return found

    @cached_property
    def namesakes(self) -> dict[tuple[str, str], list[Member]]:
        """Members by kind and by the name that they give themselves."""
        groups = defaultdict(list)
        for member in self.members:
            name = member.declared_name or member.name if member.place.kind == "skill" else member.name
            groups[member.place.kind, name].append(member)
        return dict(groups)

    @cached_property
    def skill_folders(self) -> dict[str, str]:
        skills = (place for place in self.places if place.kind == "skill")
        return {name_from_path("skill", place.placement): os.path.dirname(place.path) for place in skills}

    @cached_property
    def callable(self) -> dict[str, Member]:
        """Skills and commands by each name that starts them. A skill hides a command."""
        skills = [member for member in self.members if member.place.kind == "skill"]
        commands = [member for member in self.members if member.place.kind == "command"]
        aliases = {member.declared_name: member for member in skills if member.declared_name}
        if not self.pack.host:
            aliases |= {member.name.rpartition(":")[2]: member for member in commands}
        return aliases | {member.name: member for member in commands + skills}

    @cached_property
    def _by_shortening(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self.callable:
            for shortening in _shortenings(name):
                names[shortening].append(name)
        return dict(names)

    def near_miss(self, word: str) -> str | None:
        """A skill or command one slip away. Looked up, because a large pack asks this of every `/word`."""
        close = {name for shortening in _shortenings(word) for name in self._by_shortening.get(shortening, ())}
        return near_miss(word, close) if close else None

    @cached_property
    def agents(self) -> dict[str, Member]:
        return {member.name: member for member in self.members if member.place.kind == "agent"}


class Workspace:
    def __init__(self) -> None:
        self.layout = Layout()
        self._indexes: dict[Pack, PackIndex] = {}

    def index(self, pack: Pack) -> PackIndex:
        if pack not in self._indexes:
            self._indexes[pack] = PackIndex(pack, self.layout)
        return self._indexes[pack]

    def plugin(self, name: str, seen_from: Pack) -> PackIndex | None:
        """The plugin of this name, if it is this one or in the same marketplace."""
        if name == seen_from.plugin:
            return self.index(seen_from)
        root = seen_from.marketplace.get(name)
        return self.index(self.layout.zone(root).pack) if root and os.path.isdir(root) else None


def _shortenings(name: str) -> set[str]:
    """The name less any one character. Two names one slip apart have one of these in common."""
    plain = name[:80].lower().replace("_", "-")
    return {plain, *(plain[:gap] + plain[gap + 1 :] for gap in range(len(plain)))}
