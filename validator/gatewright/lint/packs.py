"""Packs, as folders and manifests declare them, and a file's place in one."""

import os
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gatewright.hosts import HOSTS, OTHER_HOSTS
from gatewright.hosts.claude.loader import why_never_read
from gatewright.hosts.reading import Kind, Placement
from gatewright.lint.files import Files
from gatewright.lint.kinds import KIND_FOLDERS, PROMPTS

SHARED = "shared"
"""Stands for the host of `.agents`, a folder that several hosts read."""

MARKETPLACE = os.path.join(".claude-plugin", "marketplace.json")

_PROJECT_FOLDERS = {host.project_folder: host.name for host in HOSTS.values()}
_USER_FOLDERS = {host.user_folders[-1].removeprefix("~/"): host.name for host in HOSTS.values()}
HOST_FOLDERS = {".agents": SHARED} | _PROJECT_FOLDERS | _USER_FOLDERS
"""Hosts by the name of their folder. A name that is not hidden comes with its parent's, as in `.config/opencode`."""

_KIND_BY_MANIFEST_KEY: dict[str, Kind] = {**KIND_FOLDERS, "hooks": "hook file", "mcpServers": "MCP file"}
_USUAL_PLACES = {name: name for name in KIND_FOLDERS} | {"hooks": "hooks/hooks.json", "mcpServers": ".mcp.json"}
_ROOT_SKILL_IS_IGNORED = "a plugin that has a `skills` folder or key takes its skills only from there"
_JSON_KINDS = ("settings file", "hook file", "MCP file", "manifest")


@dataclass(eq=False)
class Pack:
    """A folder that holds skills/, commands/ or agents/."""

    root: str
    host: str = ""
    """The host that reads it as it is laid out. Without one, it is a collection that people copy from."""
    plugin: str = ""
    """Its name, if it is a plugin."""
    marketplace: dict[str, str] = field(default_factory=dict)
    """The folder of each plugin that the nearest marketplace lists."""
    entries: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    """That marketplace's entries, each with its folder. They can name a plugin's parts, as its own manifest can."""
    marketplace_root: str = ""
    """That marketplace's folder."""
    declared: dict[str, Kind] = field(default_factory=dict)
    """Paths that a manifest names."""
    replaced: set[Kind] = field(default_factory=set)
    """Kinds whose usual folder is not read, because the manifest names others."""
    has_one_skill: bool = False
    """Whether it is a plugin with `skills/SKILL.md`, which makes that whole folder one skill."""
    has_other_skills: bool = False
    """Whether it is a plugin with a `skills` folder or key, either of which replaces a SKILL.md at its root."""
    is_unclaimed: bool = False
    """Whether no known host loads it: it is some other program's, or lies unread inside a plugin."""

    @property
    def project(self) -> str | None:
        """The project's root, if the pack is a host's folder such as `.claude`."""
        parent, name = os.path.split(self.root)
        if name in HOST_FOLDERS:
            return parent
        return None

    @property
    def project_unless_home(self) -> str | None:
        """The project's root, unless that is the user's home, whose pack serves every project."""
        if self.project == os.path.expanduser("~"):
            return None
        return self.project


class PackFile(NamedTuple):
    """A file, with its kind and where it lies in its pack."""

    path: str
    kind: Kind
    pack: Pack
    placement: Placement
    inside_skill: bool = False
    """Whether it is a skill inside the folder of another skill."""
    move_advice: str = ""
    """If the host does not read the file here, advice on where it would."""

    @property
    def is_markdown(self) -> bool:
        if self.path.endswith(".toml") and self.pack.host in OTHER_HOSTS:
            return False
        return self.kind not in _JSON_KINDS

    @property
    def is_called_skill_md(self) -> bool:
        """Whether its name is SKILL.md, in any letter case."""
        return os.path.basename(self.path).lower() == "skill.md"

    @property
    def why_unread(self) -> str:
        """Why Claude Code does not look at this file, or "" if it does."""
        pack = self.pack
        if self.kind not in PROMPTS:
            return self.move_advice
        if pack.host == SHARED:
            return ""

        # A collection may sort its skills into categories.
        parts = self.placement.parts
        if not pack.host and len(parts) > 2 and parts[-1] == "SKILL.md":
            return ""

        if pack.has_one_skill and self.inside_skill and os.path.dirname(self.path) not in pack.declared:
            return "`skills/SKILL.md` makes that whole folder one skill"
        if self.path.startswith(tuple(pack.declared)):
            return why_never_read(self.kind, self.placement)
        usual_folder = os.path.join(pack.root, f"{self.kind}s", "")
        if pack.host == "claude-code" and not self.path.startswith(usual_folder):
            return self._why_unread_outside_usual_folder()
        if self.kind in pack.replaced:
            return f"the manifest lists other {self.kind}s in place of this folder"
        return why_never_read(self.kind, self.placement)

    def _why_unread_outside_usual_folder(self) -> str:
        if not self.pack.plugin:
            return f"it is not in `{self.kind}s/`, at the top of the folder"
        if os.path.dirname(self.path) == self.pack.root:
            return _ROOT_SKILL_IS_IGNORED if self.pack.has_other_skills else ""
        return f"it is not in `{self.kind}s/`, at the top of the plugin"


def pack_at(folder: str, around: Pack, files: Files) -> Pack | None:
    """The pack that begins at this folder, if it is a host's folder, a plugin or a marketplace."""
    host = _host_of_folder(folder)
    if host:
        return Pack(folder, host)
    if ".claude-plugin" not in files.listing(folder) and folder not in around.marketplace.values():
        return None

    entries = _local_entries(folder, files)
    marketplace_root = folder
    if not entries:
        entries = around.entries
        marketplace_root = around.marketplace_root
    marketplace = {str(entry.get("name")): source for source, entry in entries}
    own_entries = [entry for source, entry in entries if source == folder]
    manifest_path = os.path.join(folder, ".claude-plugin", "plugin.json")
    if not own_entries and not files.exists(manifest_path):
        return Pack(folder, marketplace=marketplace, entries=entries, marketplace_root=marketplace_root)

    manifest = files.json_object(manifest_path)
    declarations = [manifest, *own_entries]
    pack = Pack(folder, "claude-code", _plugin_name(folder, declarations), marketplace, entries, marketplace_root)
    pack.has_one_skill = files.exists(os.path.join(folder, "skills", "SKILL.md"))
    is_a_skills_folder = os.path.basename(os.path.dirname(folder)) == "skills"  # which loads as a skill
    pack.has_other_skills = not is_a_skills_folder and (files.has(folder, "skills") or "skills" in manifest)
    for declaration in declarations:
        pack.declared.update(_declared_kinds(folder, declaration, files))
    for key in ("commands", "agents"):
        if declared_paths(manifest, key):
            pack.replaced.add(KIND_FOLDERS[key])
    return pack


def _host_of_folder(folder: str) -> str | None:
    parts = folder.split(os.sep)
    for key in (parts[-1], "/".join(parts[-2:])):
        if key in HOST_FOLDERS:
            return HOST_FOLDERS[key]
    if folder == os.environ.get("CLAUDE_CONFIG_DIR"):
        return "claude-code"
    return None


def _plugin_name(folder: str, declarations: list[dict[str, Any]]) -> str:
    for declaration in declarations:
        if declaration.get("name"):
            return str(declaration["name"])
    return os.path.basename(folder)


def _declared_kinds(folder: str, declaration: dict[str, Any], files: Files) -> dict[str, Kind]:
    """The kind of each full path that a manifest or a marketplace's entry names."""
    kinds = {}
    for key, kind in _KIND_BY_MANIFEST_KEY.items():
        for path in declared_paths(declaration, key):
            full_path = os.path.normpath(os.path.join(folder, path))
            # Claude Code loads a skill's folder as a skill, even if it is listed among the commands.
            is_a_skill = kind == "command" and files.exists(os.path.join(full_path, "SKILL.md"))
            kinds[full_path] = "skill" if is_a_skill else kind
    return kinds


def _local_entries(folder: str, files: Files) -> list[tuple[str, dict[str, Any]]]:
    """The entries of this folder's marketplace whose source is a path, each with the folder that it names."""
    marketplace = files.json_object(os.path.join(folder, MARKETPLACE))
    local = []
    for entry in plugin_entries(marketplace):
        source = entry.get("source")
        if isinstance(source, str):
            local.append((plugin_folder(folder, marketplace, source), entry))
    return local


def plugin_entries(marketplace: dict[str, Any]) -> list[dict[str, Any]]:
    """The entries in a marketplace's `plugins` that are objects."""
    entries = marketplace.get("plugins")
    if not isinstance(entries, list):
        return []
    return [entry for entry in entries if isinstance(entry, dict)]


def declared_paths(manifest: dict[str, Any], key: str) -> list[str]:
    """The path or paths under a manifest's key. Anything else, such as hooks written inline, is left out."""
    value = manifest.get(key)
    if isinstance(value, str):
        return [value]
    if isinstance(value, list):
        return [path for path in value if isinstance(path, str)]
    return []


def plugin_folder(root: str, marketplace: dict[str, Any], source: str) -> str:
    """The folder that an entry's `source` names. A bare name is looked up under the marketplace's `pluginRoot`."""
    base = ""
    metadata = marketplace.get("metadata")
    if isinstance(metadata, dict) and not source.startswith("."):
        base = str(metadata.get("pluginRoot", ""))
    return os.path.normpath(os.path.join(root, base, source))


def loses_guards_in_settings(pack: Pack, files: Files) -> bool:
    """Whether a plugin's settings.json has deny rules, or its only hooks, and nothing that Claude Code does read."""
    settings = files.json_object(os.path.join(pack.root, "settings.json"))
    if "agent" in settings or "settings.json" in files.text(os.path.join(pack.root, "README.md")):
        return False  # a README that names the file may have people copy it
    permissions = settings.get("permissions")
    if isinstance(permissions, dict) and permissions.get("deny"):
        return True
    return bool(settings.get("hooks")) and not files.exists(os.path.join(pack.root, _USUAL_PLACES["hooks"]))


def loses_parts_of_root_manifest(pack: Pack, files: Files) -> bool:
    """Whether a plugin.json at a plugin's root names parts that Claude Code finds in no other way."""
    if files.exists(os.path.join(pack.root, ".claude-plugin", "plugin.json")):
        return False
    manifest = files.json_object(os.path.join(pack.root, "plugin.json"))
    entries = [entry for source, entry in pack.entries if source == pack.root]
    for key, usual in _USUAL_PLACES.items():
        if not manifest.get(key) or any(key in entry for entry in entries):
            continue
        if isinstance(manifest[key], dict) and not files.exists(os.path.join(pack.root, usual)):
            return True
        for path in declared_paths(manifest, key):
            is_in_usual_place = os.path.normpath(path).startswith(os.path.normpath(usual))
            if not is_in_usual_place and "/" in path and os.path.normpath(path) != ".":
                return True
    return False
