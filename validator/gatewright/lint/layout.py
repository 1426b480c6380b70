"""What a folder or file is, judged by where it lies: which pack it belongs to, and as what."""

import os
import re
from typing import NamedTuple

from gatewright.hosts.reading import Kind, Placement
from gatewright.lint.packs import KIND_FOLDERS, Pack, Place, pack_at
from gatewright.lint.sniffing import TELLTALE, has_header, head, is_misnamed_prompt, is_readme

_SINGULAR_FOLDERS: dict[str, Kind] = {"skill": "skill", "command": "command", "agent": "agent"}
_PROSE_SUFFIXES = (".md", ".markdown", ".mdx", ".mdc", ".txt", ".yaml", ".yml", ".toml")


class Zone(NamedTuple):
    """A folder's standing: its `parts` below a folder of one `kind`, and the `skill` folder that it is in."""

    pack: Pack
    kind: Kind | None = None
    parts: tuple[str, ...] = ()
    skill: str = ""


class Layout:
    def __init__(self) -> None:
        self._listings: dict[str, dict[str, os.DirEntry[str]]] = {}
        self._zones: dict[str, Zone] = {}
        self._collections: dict[str, Pack] = {}
        self.unlistable: dict[str, str] = {}

    def listing(self, folder: str) -> dict[str, os.DirEntry[str]]:
        if folder not in self._listings:
            try:
                with os.scandir(folder) as entries:
                    self._listings[folder] = {entry.name: entry for entry in entries}
            except OSError as error:
                self._listings[folder] = {}
                if isinstance(error, PermissionError):
                    self.unlistable[folder] = str(error.strerror)
        return self._listings[folder]

    def zone(self, folder: str) -> Zone:
        if folder not in self._zones:
            zone = self._zone(folder)
            self._zones[folder] = zone._replace(skill=folder) if "SKILL.md" in self.listing(folder) else zone
        return self._zones[folder]

    def place(self, path: str) -> Place | None:
        """None for a file that is not meant as a skill, command, agent, hook file or manifest."""
        folder, name = os.path.split(path)
        zone, lower = self.zone(folder), name.lower()
        pack, parts = zone.pack, (*zone.parts, name)
        if lower.endswith(".json"):
            kind = self._json_kind(path, pack)
            return Place(path, kind, pack, Placement((name,), plugin=pack.plugin)) if kind else None
        kind, inside_skill = zone.kind, False
        if path in pack.declared and kind is None:
            kind, parts = pack.declared[path], (name,)
        elif kind in ("command", "agent"):
            if not self._is_prompt(path, zone):
                return None
        elif lower == "skill.md" or (kind and not zone.skill and self._is_stray_skill(path, zone)):
            if name != "SKILL.md" and (zone.skill or not (kind or has_header(path))):
                return None
            inside_skill = folder != pack.root and bool(self.zone(os.path.dirname(folder)).skill)
            if kind is None or folder in pack.declared:
                parts = (os.path.basename(folder), name)
            if kind is None and not (pack.plugin and folder == pack.root):
                pack = self._collection(os.path.dirname(folder), pack)
            kind = "skill"
        else:
            return None
        entry = self.listing(folder).get(name)
        return Place(path, kind, pack, Placement(parts, bool(entry and entry.is_symlink()), pack.plugin), inside_skill)

    def place_by_content(self, path: str) -> Place:
        """For a file that the user named, which lies in no pack."""
        folder, name = os.path.split(path)
        start = head(path)
        is_agent = re.search(rb"(?m)^tools:", start) or os.path.basename(folder) == "agents"
        kind: Kind = "agent" if is_agent else "command"
        return Place(path, kind, Pack(folder), Placement((name,)))

    def _zone(self, folder: str) -> Zone:
        above, name = os.path.split(folder)
        if above == folder:
            return Zone(Pack(folder))
        parent, listing = self.zone(above), self.listing(folder)
        if pack := pack_at(folder, parent.pack, listing):
            return Zone(pack)
        if folder in parent.pack.declared:
            return Zone(parent.pack, parent.pack.declared[folder])
        is_read_by_host = bool(parent.pack.host and parent.kind)
        if ".git" in listing and not is_read_by_host:
            return Zone(Pack(folder))
        kind = KIND_FOLDERS.get(name) or (_SINGULAR_FOLDERS.get(name) if parent.pack.host == "opencode" else None)
        if kind and parent.pack.host and above == parent.pack.root:
            return Zone(parent.pack, kind)
        if parent.pack.host == "claude-code" and (meant := self._misplaced_kind(folder, parent.pack)):
            return Zone(parent.pack, meant)
        if kind and not is_read_by_host and "SKILL.md" not in listing and self._is_collection(folder, kind, parent):
            return Zone(self._collection(above, parent.pack), kind)
        return parent._replace(parts=(*parent.parts, name)) if parent.kind else parent

    def _misplaced_kind(self, folder: str, pack: Pack) -> Kind | None:
        """A folder that was meant as skills/, commands/ or agents/, and is misnamed or beside the manifest."""
        above, name = os.path.split(folder)
        if above == os.path.join(pack.root, ".claude-plugin"):
            return KIND_FOLDERS.get(name)
        is_taken = above != pack.root or pack.plugin or f"{name.lower().removesuffix('s')}s" in self.listing(above)
        return None if is_taken else KIND_FOLDERS.get(name.lower()) or _SINGULAR_FOLDERS.get(name.lower())

    def _collection(self, root: str, around: Pack) -> Pack:
        return self._collections.setdefault(root, Pack(root, marketplace=around.marketplace))

    def _is_collection(self, folder: str, kind: Kind, parent: Zone) -> bool:
        """Outside a host's folder, `commands` and `agents` are common names for code and documentation too."""
        above = os.path.dirname(folder)
        if kind == "skill":
            return not parent.skill
        if parent.skill or parent.kind == kind or os.path.basename(above).startswith("."):
            return False
        if os.path.basename(above) in ("docs", "doc", "content", "wiki"):
            return False
        entries = sorted(self.listing(folder).values(), key=lambda entry: entry.name)[:30]
        deeper = [inner for entry in entries if entry.is_dir() for inner in list(self.listing(entry.path).values())[:3]]
        heads = [
            head(entry.path) for entry in entries + deeper if entry.name.endswith(".md") and not is_readme(entry.name)
        ]
        skills = self.listing(os.path.join(above, "skills")).values()
        if heads and any("SKILL.md" in self.listing(entry.path) for entry in skills):
            return True
        return any(b"\ntitle:" not in start and TELLTALE[kind].search(start) for start in heads)

    def _is_prompt(self, path: str, zone: Zone) -> bool:
        name = os.path.basename(path).lower()
        if is_readme(name):
            return name.endswith(".md") and ((zone.kind == "command" and bool(zone.pack.host)) or has_header(path))
        if name.endswith(".md"):
            return True
        reads_markdown_only = zone.pack.host == "claude-code"
        return reads_markdown_only and (name.endswith(_PROSE_SUFFIXES) or "." not in name) and is_misnamed_prompt(path)

    def _is_stray_skill(self, path: str, zone: Zone) -> bool:
        """A file under skills/ that was meant as a skill and lacks the name or the folder for it."""
        name = os.path.basename(path).lower()
        if not os.path.exists(path):
            return len(zone.parts) == 0
        if name.partition(".")[0] in ("skill", "skills") and name.endswith(_PROSE_SUFFIXES):
            return bool(zone.parts) or has_header(path)
        return (
            bool(zone.pack.host or not zone.parts) and len(zone.parts) < 2 and name.endswith(".md") and has_header(path)
        )

    def _json_kind(self, path: str, pack: Pack) -> Kind | None:
        relative = path[len(pack.root) + 1 :].replace(os.sep, "/")
        if relative in (".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"):
            return "manifest"
        if pack.plugin and (relative == "hooks/hooks.json" or pack.declared.get(path) == "hook file"):
            return "hook file"
        is_settings = relative in ("settings.json", "settings.local.json") and pack.host == "claude-code"
        return "hook file" if is_settings and not pack.plugin and b'"hooks"' in head(path, 1_000_000) else None
