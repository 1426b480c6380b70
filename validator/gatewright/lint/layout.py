"""Decides from where a folder or a file lies which pack it belongs to, and what kind it is."""

import os
import re
from typing import NamedTuple

from gatewright.hosts.reading import Kind, Placement
from gatewright.lint.files import Files
from gatewright.lint.kinds import ANYWHERE, KIND_FOLDERS, PACK, PLUGIN, PROJECT, PROMPTS, Location, location_of
from gatewright.lint.packs import (
    HOST_FOLDERS,
    Pack,
    PackFile,
    loses_guards_in_settings,
    loses_parts_of_root_manifest,
    pack_at,
)
from gatewright.lint.sniffing import (
    PROSE_SUFFIXES,
    guess_kind,
    has_header,
    holds_prompts,
    is_misnamed_prompt,
    is_part_of_an_application,
    is_readme,
)

_SINGULAR_FOLDERS: dict[str, Kind] = {"skill": "skill", "command": "command", "agent": "agent"}
_DOCUMENTATION_FOLDERS = ("docs", "doc", "content", "wiki")
_USUAL_PLUGIN_FILES = {"hook file": "hooks/hooks.json", "MCP file": ".mcp.json"}
# An installer keeps a copy of its prompts for each program, in a folder such as `cursor` or `codex-skills`.
NAMED_AFTER_ANOTHER_HOST = re.compile(
    r"(?:github-)?(?:amp|antigravity|cline|codex|copilot|cursor|droid|gemini|hermes|kiro|openai|openclaw|opencode|pi"
    r"|qwen|roo|windsurf)(?:[-_]|$)"
)


class PackFolder(NamedTuple):
    """Where a folder lies in its pack."""

    pack: Pack
    kind: Kind | None = None
    """The kind of its files, if it is at or below a folder such as skills/ or commands/."""
    parts: tuple[str, ...] = ()
    """Its path below that folder."""
    skill: str = ""
    """The nearest folder at or above it that has a SKILL.md."""


class Layout:
    """Gives the `PackFolder` of any folder and the `PackFile` of any file, and remembers both."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.listing = files.listing
        self._pack_folders: dict[str, PackFolder] = {}
        self._places: dict[str, PackFile | None] = {}
        self._collections: dict[str, Pack] = {}

    def repository(self, folder: str) -> str | None:
        """The nearest folder at or above this one that has a `.git`."""
        while ".git" not in self.listing(folder):
            parent = os.path.dirname(folder)
            if parent == folder:
                return None
            folder = parent
        return folder

    def pack_folder(self, folder: str) -> PackFolder:
        if folder not in self._pack_folders:
            pack_folder = self._find_pack_folder(folder)
            if "SKILL.md" in self.listing(folder):
                pack_folder = pack_folder._replace(skill=folder)
            self._pack_folders[folder] = pack_folder
        return self._pack_folders[folder]

    def place(self, path: str) -> PackFile | None:
        """A file's kind and pack, or None if lint does not read such a file."""
        if path not in self._places:
            self._places[path] = self._find_place(path)
        return self._places[path]

    def place_or_skill(self, path: str) -> PackFile | None:
        """A file's own place, or else the place of the skill that bundles it."""
        place = self.place(path)
        if place:
            return place
        skill = self.pack_folder(os.path.dirname(path)).skill
        if skill:
            return self.place(os.path.join(skill, "SKILL.md"))
        return None

    def place_by_content(self, path: str) -> PackFile:
        """A place for a file that the user named, and that lies in no pack."""
        folder, name = os.path.split(path)
        return PackFile(path, guess_kind(path, self.files), Pack(folder), Placement((name,)))

    # Folders

    def _find_pack_folder(self, folder: str) -> PackFolder:
        above, name = os.path.split(folder)
        if above == folder:
            return PackFolder(Pack(folder))

        parent = self.pack_folder(above)
        listing = self.listing(folder)
        pack = pack_at(folder, parent.pack, self.files)
        if pack:
            return PackFolder(pack)
        if folder in parent.pack.declared:
            return PackFolder(parent.pack, parent.pack.declared[folder])

        is_read_by_host = parent.pack.host and parent.kind
        if ".git" in listing and not is_read_by_host:
            return PackFolder(Pack(folder))

        kind = _kind_of_folder(name, parent.pack.host)
        if kind and parent.pack.host and above == parent.pack.root:
            return PackFolder(parent.pack, kind)
        if parent.pack.host == "claude-code":
            intended = self._intended_kind(folder, parent.pack)
            if intended:
                return PackFolder(parent.pack, intended)
        if kind and not is_read_by_host and self._is_in_a_collection(folder, kind, parent):
            return PackFolder(self._collection(above, parent.pack), kind)

        if parent.kind and not parent.pack.host and self._is_another_hosts_variant(folder):
            return PackFolder(Pack(folder, is_unclaimed=True), parent.kind)
        if parent.kind:
            return parent._replace(parts=(*parent.parts, name))
        return parent

    def _is_another_hosts_variant(self, folder: str) -> bool:
        """Whether this is a folder such as `agents/gemini`, beside `agents/claude`."""
        above, name = os.path.split(folder)
        if not NAMED_AFTER_ANOTHER_HOST.fullmatch(name) or "SKILL.md" in self.listing(folder):
            return False
        return any(sibling in self.listing(above) for sibling in ("claude", "claude-code"))

    def _intended_kind(self, folder: str, pack: Pack) -> Kind | None:
        """The kind of a folder that was meant as skills/, commands/ or agents/, but is misplaced or misnamed."""
        above, name = os.path.split(folder)
        if above == os.path.join(pack.root, ".claude-plugin"):
            return KIND_FOLDERS.get(name)
        if above != pack.root or pack.plugin:
            return None

        correct_name = name.lower().removesuffix("s") + "s"
        if correct_name in self.listing(above):
            return None
        return KIND_FOLDERS.get(correct_name)

    def _is_in_a_collection(self, folder: str, kind: Kind, parent: PackFolder) -> bool:
        """Whether a folder called skills/, commands/ or agents/ holds prompts, although no host reads it."""
        if parent.skill or "SKILL.md" in self.listing(folder):
            return False
        if parent.pack.project and folder.startswith(os.path.join(parent.pack.root, "rules", "")):
            return False  # rules about writing prompts
        if kind == "skill":
            return True
        if parent.kind == kind:
            return False

        parent_name = os.path.basename(os.path.dirname(folder))
        if parent_name.startswith(".") or parent_name in _DOCUMENTATION_FOLDERS:
            return False
        return holds_prompts(folder, kind, self.files)

    def _collection(self, root: str, around: Pack) -> Pack:
        """The pack, read by no host, whose root is this folder."""
        if root not in self._collections:
            is_unclaimed = self._is_for_another_program(root) or around.is_unclaimed
            if around.plugin and root != around.root:
                is_unclaimed = True
            self._collections[root] = Pack(
                root,
                marketplace=around.marketplace,
                entries=around.entries,
                marketplace_root=around.marketplace_root,
                is_unclaimed=is_unclaimed,
            )
        return self._collections[root]

    def _is_for_another_program(self, root: str) -> bool:
        name = os.path.basename(root)
        above = os.path.basename(os.path.dirname(root))
        repository = self.repository(root)
        is_below_top = repository not in (None, root, os.path.dirname(root))
        names = (name, above) if is_below_top else (name,)
        if "skills" in self.listing(root) and any(_is_hidden_and_no_hosts(each) for each in names):
            return True
        if above.startswith(".") and NAMED_AFTER_ANOTHER_HOST.match(above[1:]):
            return True
        if is_part_of_an_application(root, repository, self.files):
            return True
        # A repository's own name says nothing about what it holds.
        if repository in (None, root):
            return False
        manifests = {other for other in self.listing(root) if other.startswith(".") and other.endswith("-plugin")}
        is_another_hosts_plugin = bool(manifests) and ".claude-plugin" not in manifests
        return is_another_hosts_plugin or bool(NAMED_AFTER_ANOTHER_HOST.match(name))

    # Files

    def _find_place(self, path: str) -> PackFile | None:
        folder, name = os.path.split(path)
        pack_folder = self.pack_folder(folder)
        pack = pack_folder.pack
        parts = (*pack_folder.parts, name)

        may_be_prompt = pack_folder.kind and name.lower().endswith(".md")
        if not may_be_prompt:
            location = self._location(path, name, pack_folder)
            if location:
                placement = self._placement(path, parts, pack)
                return PackFile(path, location.kind, pack, placement, move_advice=location.move_advice)
        if name.lower().endswith(".json"):
            return None

        declared = pack.declared.get(path)
        if declared and declared != "skill":
            # A file that a manifest lists is named without the folders that it lies in.
            return PackFile(path, declared, pack, self._placement(path, (name,), pack))
        if pack_folder.kind in ("command", "agent"):
            if self._is_command_or_agent(path, name.lower(), pack_folder):
                return PackFile(path, pack_folder.kind, pack, self._placement(path, parts, pack))
            return None
        if self._is_skill(path, name, pack_folder):
            return self._skill_place(path, pack_folder)
        return None

    def _placement(self, path: str, parts: tuple[str, ...], pack: Pack) -> Placement:
        folder, name = os.path.split(path)
        entry = self.listing(folder).get(name)
        is_link = entry is not None and entry.is_symlink()
        return Placement(parts, is_link, pack.plugin)

    def _skill_place(self, path: str, pack_folder: PackFolder) -> PackFile:
        folder, name = os.path.split(path)
        above, folder_name = os.path.split(folder)
        pack = pack_folder.pack
        inside_skill = folder != pack.root and bool(self.pack_folder(above).skill)

        is_plugins_one_skill = pack.has_one_skill and not pack_folder.parts
        if pack_folder.kind is None or folder in pack.declared or is_plugins_one_skill:
            parts: tuple[str, ...] = (folder_name, name)
        else:
            parts = (*pack_folder.parts, name)

        is_plugin_root = pack.plugin and folder == pack.root
        if pack_folder.kind is None and not is_plugin_root:
            pack = self._collection(above, pack)
        return PackFile(path, "skill", pack, self._placement(path, parts, pack), inside_skill)

    def _location(self, path: str, name: str, pack_folder: PackFolder) -> Location | None:
        """The location of a file that is known by its path, such as a settings file or a CLAUDE.md."""
        pack = pack_folder.pack
        declared = pack.declared.get(path)
        if declared and declared not in PROMPTS:
            return Location(PLUGIN, "", declared)

        scope = PLUGIN if pack.plugin else pack.host
        relative = path[len(pack.root) + 1 :].replace(os.sep, "/")
        location = location_of((PACK, scope), relative)
        if location:
            if location.move_advice and self._has_another_purpose(location, pack):
                return None
            return location

        if pack_folder.kind:
            return None
        return self._location_by_name(path, name, pack_folder)

    def _location_by_name(self, path: str, name: str, pack_folder: PackFolder) -> Location | None:
        location = location_of((ANYWHERE, PROJECT), name)
        if not location:
            return None

        siblings = self.listing(os.path.dirname(path))
        if location.scope == PROJECT:
            is_project_root = ".git" in siblings or ".claude" in siblings
            if not is_project_root or "CLAUDE.md" in siblings:
                return None
        elif pack_folder.skill and ".git" not in siblings:
            # A skill bundles such files as references and templates.
            return None
        return location

    def _has_another_purpose(self, misplaced: Location, pack: Pack) -> bool:
        """Whether a plugin's misplaced file is for another program, or is the source of the file that is read."""
        if not pack.plugin:
            return False
        if misplaced.kind == "manifest":
            return not loses_parts_of_root_manifest(pack, self.files)
        if misplaced.kind == "settings file":
            # At a repository's top it is more likely a person's own, kept with the plugin.
            return ".git" in self.listing(pack.root) or not loses_guards_in_settings(pack, self.files)
        if any(name.endswith("plugin.json") for name in self.listing(pack.root)):
            return True
        usual = _USUAL_PLUGIN_FILES.get(misplaced.kind)
        return usual is not None and self.files.exists(os.path.join(pack.root, usual))

    def _is_command_or_agent(self, path: str, name: str, pack_folder: PackFolder) -> bool:
        if pack_folder.kind == "command" and _is_bundled_among_commands(path, pack_folder):
            return False
        if is_readme(name):
            if not name.endswith(".md"):
                return False
            # These hosts make a command of every Markdown file, a README included.
            if pack_folder.kind == "command" and pack_folder.pack.host in ("claude-code", "opencode"):
                return True
            return has_header(self.files.head(path))
        if name.endswith(".md"):
            return True

        # Only Claude Code is known to read nothing but Markdown.
        if pack_folder.pack.host != "claude-code":
            return False
        if "." in name and not name.endswith(PROSE_SUFFIXES):
            return False
        return is_misnamed_prompt(path, self.files.head(path))

    def _is_skill(self, path: str, name: str, pack_folder: PackFolder) -> bool:
        if name == "SKILL.md":
            return True
        if pack_folder.skill:
            return False
        if name.lower() == "skill.md":
            return bool(pack_folder.kind) or has_header(self.files.head(path))
        return bool(pack_folder.kind) and self._is_stray_skill(path, pack_folder)

    def _is_stray_skill(self, path: str, pack_folder: PackFolder) -> bool:
        """Whether a file under skills/ was meant as a skill, but lacks the name or the folder for one."""
        depth = len(pack_folder.parts)
        if not self.files.exists(path):  # a broken link
            return depth == 0

        name = os.path.basename(path).lower()
        stem = name.partition(".")[0]
        if stem in ("skill", "skills") and name.endswith(PROSE_SUFFIXES):
            return depth > 0 or has_header(self.files.head(path))

        max_depth = 1 if pack_folder.pack.host else 0
        return depth <= max_depth and name.endswith(".md") and has_header(self.files.head(path))


def _is_bundled_among_commands(path: str, pack_folder: PackFolder) -> bool:
    """Among commands, a SKILL.md hides the files beside it from Claude Code, and in a plugin those below it too."""
    folder, name = os.path.split(path)
    pack = pack_folder.pack
    if pack.host != "claude-code" or not pack_folder.parts or pack_folder.skill in ("", pack.root):
        return False
    if folder == pack_folder.skill:
        return name != "SKILL.md"
    return bool(pack.plugin) and pack_folder.skill.startswith(pack.root + os.sep)


def _is_hidden_and_no_hosts(name: str) -> bool:
    return name.startswith(".") and name not in HOST_FOLDERS


def _kind_of_folder(name: str, host: str) -> Kind | None:
    if host == "opencode" and name in _SINGULAR_FOLDERS:
        return _SINGULAR_FOLDERS[name]
    return KIND_FOLDERS.get(name)
