"""The names in each pack, for the rules that look beyond one file. Nothing is read until a rule asks."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from gatewright.git import git_paths
from gatewright.hosts.claude.listing import as_sent
from gatewright.hosts.claude.loader import Loaded, name_from_path
from gatewright.hosts.claude.tools import tool_list
from gatewright.lint.discovery import members
from gatewright.lint.files import Files
from gatewright.lint.layout import Layout
from gatewright.lint.packs import MARKETPLACE, Pack, PackFile
from gatewright.lint.paths import files_below
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import near_miss
from gatewright.text.source import Source, UnreadableError

_KEY_LINE = lazy_pattern(rb"\n([\w-]+):")
_NAME_LINE = lazy_pattern(rb"""\nname:[ \t]*["']?([^\r\n"'#]*)""")
_PLAIN_NAME_LINE = lazy_pattern(rb"\nname: ([A-Za-z][\w-]*)\r?(?:\n[a-z]|$)")
_COMMITS_THAT_DELETED = 200
_LONG_HEADER = 8192


class Member:
    """A skill, command or agent of a pack. It is parsed only on demand, since most rules need only its name."""

    def __init__(self, place: PackFile, files: Files) -> None:
        self.place = place
        self._files = files

    @cached_property
    def name(self) -> str:
        if self.place.kind == "agent":
            return self._loaded.name
        return name_from_path(self.place.kind, self.place.placement)

    @cached_property
    def declared_name(self) -> str:
        """The `name` in a skill's header, which may differ from its folder's."""
        if self.place.kind != "skill":
            return ""
        return self._written_name

    @cached_property
    def _written_name(self) -> str:
        return _name_in_header(self._files.head(self.place.path))

    @cached_property
    def aliases(self) -> list[str]:
        """The other names that start it, without its plugin's prefix. Only in a plugin does a command have any."""
        plugin = self.place.pack.plugin
        if self.place.kind == "agent" or (self.place.kind == "command" and not plugin):
            return []
        declared = self._written_name
        if not declared:
            return []
        if plugin and declared.startswith(f"{plugin}:"):
            return [declared.removeprefix(f"{plugin}:")]
        if self.place.kind == "command":
            return [declared, ":".join([*self.place.placement.parts[:-1], declared])]
        return [declared]

    @cached_property
    def likely_name(self) -> str:
        """The name that it gives itself, if it loads at all. An agent whose name is a plain word is not parsed."""
        if self.place.kind == "agent" and not self.place.pack.plugin:
            head = self._files.head(self.place.path, _LONG_HEADER)
            header, closing, _ = head.partition(b"\n---")
            plain = _PLAIN_NAME_LINE.search(header)
            if closing and plain and header.count(b"\nname:") == 1:
                return plain[1].decode()
        return self.declared_name or self.name

    @cached_property
    def _loaded(self) -> Loaded:
        try:
            source = self._files.read(self.place.path)
        except UnreadableError:
            source = Source(self.place.path, b"")
        return Loaded(source, self.place.kind, self.place.placement)

    @cached_property
    def loads(self) -> bool:
        if self.place.pack.host == "claude-code" and self.place.why_unread:
            return False
        if self.place.placement.is_symlink and not self._files.exists(self.place.path):
            return False
        if self.place.kind == "agent":
            return not self._loaded.agent_fault
        return True

    @property
    def model_may_call(self) -> bool:
        return self._loaded.model_may_call

    @property
    def description(self) -> str:
        return self._loaded.description

    @property
    def model(self) -> str:
        return str(self._loaded.fields.get("model", ""))

    @property
    def preloaded_skills(self) -> list[str]:
        return tool_list(self._loaded.fields.get("skills"))

    @property
    def own_description(self) -> str:
        """All that its header tells the model about when to use it, or "" if the model is not told."""
        if not self._loaded.fields.get("description") or not self.model_may_call:
            return ""
        return self._loaded.uncut_description

    @cached_property
    def listing(self) -> str:
        """Its line in the list that the model is shown."""
        return self._loaded.listing()


class PackIndex:
    def __init__(self, pack: Pack, layout: Layout, places: list[PackFile], read: dict[str, Member]) -> None:
        self.pack = pack
        self.layout = layout
        self.places = places
        self.read = read
        """The members that have been read so far, by path."""

    @cached_property
    def members(self) -> list[Member]:
        """The skills, commands and agents that the host loads."""
        return [member for member in map(self._member, self.places) if member.loads]

    def _member(self, place: PackFile) -> Member:
        if place.path not in self.read:
            self.read[place.path] = Member(place, self.layout.files)
        return self.read[place.path]

    def _of_kind(self, kind: str) -> list[Member]:
        of_kind = [self._member(place) for place in self.places if place.kind == kind]
        return [member for member in of_kind if member.loads]

    @cached_property
    def commands(self) -> dict[str, Member]:
        return _by_name(self._of_kind("command"))

    @cached_property
    def agents(self) -> dict[str, Member]:
        return _by_name(self._of_kind("agent"))

    def unloaded_file(self, name: str) -> str | None:
        """The path in the pack of a file that is named so, and that the host does not load."""
        for place in self.places:
            own_name = place.path.removesuffix(".md").removesuffix(os.sep + "SKILL")
            if os.path.basename(own_name) == name and not self._member(place).loads:
                return os.path.relpath(place.path, self.pack.root).replace(os.sep, "/")
        return None

    def has_agent_in(self, folder: str) -> bool:
        """Whether an agent below this folder loads. Unlike `agents`, this parses no more of them than it must."""
        places = [place for place in self.places if place.kind == "agent" and place.path.startswith(folder)]
        return any(self._member(place).loads for place in places)

    @cached_property
    def callable(self) -> dict[str, Member]:
        """Skills and commands by each name that starts them."""
        skills = self._of_kind("skill")
        aliases = {alias: member for member in [*self.commands.values(), *skills] for alias in member.aliases}
        if not self.pack.host:
            # Whoever copies a command from a collection may leave its folder behind.
            for name, command in self.commands.items():
                aliases[name.rpartition(":")[2]] = command

        # A skill hides a command of the same name, except in a plugin.
        if self.pack.plugin:
            return aliases | _by_name(skills) | self.commands
        return aliases | self.commands | _by_name(skills)

    @cached_property
    def name_only(self) -> list[str]:
        """The paths of the skills and commands whose descriptions do not fit in the listing."""
        listed = [member for member in self.members if member.place.kind != "agent" and member.listing]
        sent = as_sent([member.listing for member in listed])
        paths = []
        for member, line in zip(listed, sent, strict=True):
            if line and line != member.listing:
                paths.append(member.place.path)
        return paths

    def namesakes(self, kind: str, name: str) -> list[Member]:
        """The members of this kind that give themselves this name, if there are several."""
        likely = self._by_likely_name.get((kind, name), [])
        if len(likely) < 2:
            return []
        return [member for member in likely if member.loads and name == (member.declared_name or member.name)]

    @cached_property
    def _by_likely_name(self) -> dict[tuple[str, str], list[Member]]:
        groups: defaultdict[tuple[str, str], list[Member]] = defaultdict(list)
        for place in self.places:
            member = self._member(place)
            groups[place.kind, member.likely_name].append(member)
        return dict(groups)

    @cached_property
    def described_alike(self) -> dict[str, PackFile]:
        """For the path of each member that repeats a description, the first of its kind with that description.

        Copies of one agent for several models are told apart by name.
        """
        firsts: dict[tuple[str, str, str], Member] = {}
        repeats = {}
        for member in self.members:
            # People choose commands by name.
            if member.place.kind != "command" and member.own_description:
                first = firsts.setdefault((member.place.kind, member.own_description, member.model), member)
                if first.name != member.name:
                    repeats[member.place.path] = first.place
        return repeats

    @cached_property
    def text_that_loads(self) -> str:
        """The text of every member, and of the project's instructions."""
        paths = [member.place.path for member in self.members]
        for name in ("CLAUDE.md", "AGENTS.md"):
            paths += [os.path.join(folder, name) for folder in (self.pack.root, self.pack.project) if folder]
        return "\n".join(self.layout.files.text(path) for path in paths)

    def is_preloaded(self, skill: str) -> bool:
        """Whether an agent has this skill under `skills`, with or without the plugin's prefix."""
        names = {skill, f"{self.pack.plugin}:{skill}"}
        return any(names.intersection(agent.preloaded_skills) for agent in self.agents.values())

    def is_read_by_path(self, skill: str) -> bool:
        """Whether some file that loads sends the model to this skill's file."""
        path = f"/{skill}/SKILL.md"
        own_text = self.layout.files.text(os.path.join(self.skill_folders.get(skill, self.pack.root), "SKILL.md"))
        return self.text_that_loads.count(path) > own_text.count(path)

    @cached_property
    def has_namesake_elsewhere(self) -> bool:
        """Whether this plugin has people install one of its own name from another marketplace. Both then load."""
        if not self.pack.plugin or not self.pack.marketplace:
            return False
        named = set(re.findall(rf"(?<![\w/-]){re.escape(self.pack.plugin)}@([a-z][\w-]*)", self.text_that_loads))
        own = self.layout.files.json_object(os.path.join(self.pack.marketplace_root, MARKETPLACE)).get("name")
        return bool(named - {str(own), "latest", "next"})

    @cached_property
    def key_counts(self) -> Counter[str]:
        """How many of the pack's files have each key in their header. They are not parsed for this."""
        counts: Counter[str] = Counter()
        for place in self.places:
            header = self.layout.files.head(place.path).partition(b"\n---")[0]
            counts.update(key.decode() for key in _KEY_LINE.findall(header))
        return counts

    @cached_property
    def skill_folders(self) -> dict[str, str]:
        """The folder of each skill, by name."""
        folders = {}
        for place in self.places:
            if place.kind == "skill":
                name = name_from_path("skill", place.placement)
                folders[name] = os.path.dirname(place.path)
        return folders

    def near_miss(self, word: str) -> str | None:
        """The name of a skill or command that is one typo away from this word."""
        # A large pack asks this of every `/word`, so comparing with every name would be too slow.
        candidates: set[str] = set()
        for variant in _deletion_variants(word):
            candidates.update(self._names_by_variant.get(variant, ()))
        if not candidates:
            return None
        return near_miss(word, candidates)

    @cached_property
    def _names_by_variant(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self.callable:
            for variant in _deletion_variants(name):
                names[variant].append(name)
        return dict(names)

    @cached_property
    def other_names(self) -> set[str]:
        """What else is called with a plugin's prefix: its scripted workflows, and commands that its manifest names."""
        listing = self.layout.listing(os.path.join(self.pack.root, "workflows"))
        names = {name.partition(".")[0] for name in listing}
        commands = self._manifest.get("commands")
        if isinstance(commands, dict):
            names.update(commands)
        return names

    @property
    def _manifest(self) -> dict[str, Any]:
        return self.layout.files.json_object(os.path.join(self.pack.root, ".claude-plugin", "plugin.json"))

    @cached_property
    def servers(self) -> set[str]:
        """The names of a plugin's own MCP servers."""
        files = self.layout.files
        paths = [path for path, kind in self.pack.declared.items() if kind == "MCP file"]
        paths.append(os.path.join(self.pack.root, ".mcp.json"))

        tables = [self._manifest.get("mcpServers")]
        for path in paths:
            content = files.json_object(path)
            tables.append(content.get("mcpServers", content))

        names: set[str] = set()
        for table in tables:
            if isinstance(table, dict):
                names.update(table)
        return names


class Workspace:
    """What one run knows of the disk: its files, their layout, and an index of each pack."""

    def __init__(self, texts: Mapping[str, bytes] | None = None) -> None:
        self.files = Files(texts)
        self.layout = Layout(self.files)
        self._indexes: dict[Pack, PackIndex] = {}
        self._files_by_name: dict[str, dict[str, list[str]]] = {}
        self._deleted_files: dict[str, set[str]] = {}

    def files_by_name(self, top: str) -> dict[str, list[str]]:
        """The full paths of the files below a folder, by their names. Git lists them quicker than a walk does."""
        if top not in self._files_by_name:
            paths = None
            if self.layout.repository(top):
                paths = git_paths(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
            by_name = defaultdict(list)
            for path in paths or files_below(self.layout, top):
                by_name[path.rpartition("/")[2]].append(os.path.join(top, path.replace("/", os.sep)))
            self._files_by_name[top] = dict(by_name)
        return self._files_by_name[top]

    def deleted_files(self, top: str) -> set[str]:
        """The full paths of the files that a repository's recent commits removed. A shallow clone knows of fewer."""
        if top not in self._deleted_files:
            options = ("-z", "--format=", "--name-only", "--no-renames", "--no-show-signature")
            commits = ("--diff-filter=D", f"--max-count={_COMMITS_THAT_DELETED}")
            # A partial clone would otherwise fetch the trees that it lacks.
            paths = git_paths(top, "-c", "protocol.allow=never", "log", *options, *commits)
            self._deleted_files[top] = {os.path.join(top, os.path.normpath(path)) for path in paths or ()}
        return self._deleted_files[top]

    def index(self, pack: Pack) -> PackIndex:
        if pack not in self._indexes:
            self._indexes[pack] = PackIndex(pack, self.layout, members(pack, self.layout), {})
        return self._indexes[pack]

    def put(self, path: str, data: bytes) -> None:
        """Replace the text of a known file. Only what came from that file is read again."""
        self.files.put(path, data)
        for pack, index in self._indexes.items():
            index.read.pop(path, None)
            self._indexes[pack] = PackIndex(pack, self.layout, index.places, index.read)

    def plugin(self, name: str, seen_from: Pack) -> PackIndex | None:
        """The index of the plugin of this name, if that is `seen_from` or is in the same marketplace."""
        if name == seen_from.plugin:
            return self.index(seen_from)
        root = seen_from.marketplace.get(name)
        if not root or not self.files.listing(root):  # a submodule that is not checked out is empty
            return None
        return self.index(self.layout.pack_folder(root).pack)


def _by_name(members: list[Member]) -> dict[str, Member]:
    return {member.name: member for member in members}


def _name_in_header(head: bytes) -> str:
    header = head.partition(b"\n---")[0]
    match = _NAME_LINE.search(header)
    if not match:
        return ""
    return match[1].decode("utf-8", "surrogateescape").strip()


def _deletion_variants(name: str) -> set[str]:
    """The name, and the name less any one character. Two names one typo apart have one of these in common."""
    plain = name[:80].lower().replace("_", "-")
    variants = {plain[:gap] + plain[gap + 1 :] for gap in range(len(plain))}
    variants.add(plain)
    return variants
