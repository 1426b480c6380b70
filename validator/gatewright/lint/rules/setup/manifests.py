"""The files that declare a plugin or a marketplace: their manifests, and a plugin's hooks.json."""

import os
import re
from collections.abc import Iterator
from typing import Any

from gatewright.hosts.claude import known
from gatewright.hosts.claude.mcp import why_skipped
from gatewright.hosts.reading import HostFault
from gatewright.lint.packs import declared_paths, plugin_folder
from gatewright.lint.rules.setup import hooks, servers
from gatewright.lint.rules.setup.examples import KIT, MANIFEST, example
from gatewright.lint.rules.setup.tree import Tree, duplicate_keys
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.terminal import clipped
from gatewright.text.validation import violations_of_schema
from gatewright.text.yaml_values import KeyPath

_HOOKS = {"hooks/hooks.json": '{"hooks": {}}\n'}
_SWITCHED_ON = {"gatewright.yaml": "lint:\n  pedantic: [hooks-named-twice]\n"}


def _shop(version: str) -> dict[str, str]:
    """An example of a marketplace that lists this version of a plugin whose own is 1.1.0."""
    entry = {"name": "kit", "source": "./", "version": version}
    shop = example(".claude-plugin/marketplace.json", {"name": "shop", "owner": {"name": "Team"}, "plugins": [entry]})
    return shop | example(MANIFEST, {"name": "kit", "version": "1.1.0"})


INVALID_MANIFEST = Rule(
    "invalid-manifest",
    "error",
    "A manifest has a field that Claude Code rejects, or names a path that is not there. Paths begin with `./`, "
    "`agents` lists files, and `skills` lists folders. One part in the wrong shape loses the whole plugin.",
    bad={MANIFEST: '{"name": "kit", "hooks": "more.json"}\n', "more.json": '{"hooks": {}}\n'},
    good={MANIFEST: '{"name": "kit", "hooks": "./more.json"}\n', "more.json": '{"hooks": {}}\n'},
)
HOOKS_NAMED_TWICE = Rule(
    "hooks-named-twice",
    "warning",
    "The manifest names `hooks/hooks.json`, which Claude Code loads anyway. The version that we observed copes; "
    "older ones are reported to lose all of the plugin's hooks. So it is minor.",
    bad={MANIFEST: '{"name": "kit", "hooks": "./hooks/hooks.json"}\n'} | _HOOKS | _SWITCHED_ON,
    good=KIT | _HOOKS | _SWITCHED_ON,
)
VERSIONS_DIFFER = Rule(
    "versions-differ",
    "warning",
    "A marketplace's entry and the plugin's own manifest give different versions. The manifest wins, so raising the "
    "entry's brings nobody an update. Among several plugins, an entry that only lags behind is minor.",
    bad=_shop("1.2.0"),
    good=_shop("1.1.0"),
)

_COMPONENT_KEYS = ("skills", "commands", "agents", "hooks", "mcpServers", "outputStyles")
_VALID_NAME = lazy_pattern(r"[\w.-]+", re.ASCII)
_RESERVED_NAME = lazy_pattern(r"(?:claude|anthropics?|cc-plugin)-.*|claude|anthropics?")
_ADDRESS = lazy_pattern(r"[a-z][a-z+]+:|git@")
_NOT_LOADED = "Claude Code does not load this plugin"
_REJECTED = "`claude plugin validate` rejects this"
_UNINSTALLABLE = "This plugin cannot be installed"


def check(tree: Tree) -> Iterator[Finding]:
    if tree.unit.place.path.endswith("plugin.json"):
        return _check_plugin(tree)
    return _check_marketplace(tree)


def check_hook_file(tree: Tree) -> Iterator[Finding]:
    yield from duplicate_keys(tree)
    if isinstance(tree.value.get("hooks"), dict):
        at_stake = None
        if tree.unit.pack.plugin:
            at_stake = "the whole plugin"
        yield from hooks.check_table(tree.below("hooks"), at_stake)
        if not isinstance(tree.value.get("description", ""), str):
            message = "`description` is not text, so Claude Code loads nothing from this file."
            yield tree.at(INVALID_MANIFEST, ("description",), message, "Write it as one string.")
    elif "hooks" in tree.value:
        message = "`hooks` is not an object, so none of them runs."
        yield tree.at(INVALID_MANIFEST, ("hooks",), message, "Map each event to a list.")
    elif "modules" not in tree.value:
        message = "There is no `hooks` key, so Claude Code loads nothing from this file."
        yield tree.at(INVALID_MANIFEST, (_first_event(tree),), message, 'Wrap the events in `{"hooks": ...}`.')


def _first_event(tree: Tree) -> str:
    for key in tree.value:
        if key in known.HOOK_EVENTS:
            return key
    return ""


def _check_plugin(tree: Tree) -> Iterator[Finding]:
    manifest = tree.value
    yield from _check_plugin_name(tree)
    for fault in _shape_faults(manifest, "plugin"):
        if fault.path == ("version",):
            yield tree.failing(INVALID_MANIFEST, _NOT_LOADED, fault)
        else:
            # Today's client forgives the other fields, and older ones refuse the plugin.
            yield tree.failing(INVALID_MANIFEST, _REJECTED, fault._replace(is_doubtful=True))
    yield from _check_component_shapes(tree, _NOT_LOADED)
    yield from _check_component_paths(tree, tree.unit.pack.root, _NOT_LOADED)

    if "./hooks/hooks.json" in declared_paths(manifest, "hooks"):
        message = "Claude Code loads this file anyway, and older versions lose all hooks when it is named again."
        yield tree.at(HOOKS_NAMED_TWICE, ("hooks",), message, "Remove it from the manifest.", minor=True)
    if isinstance(manifest.get("hooks"), dict):
        yield from hooks.check_table(tree.below("hooks"))
    if isinstance(manifest.get("mcpServers"), dict) and not any(_malformed_servers(manifest)):
        yield from servers.check_table(tree.below("mcpServers"))


def _check_plugin_name(tree: Tree) -> Iterator[Finding]:
    pack = tree.unit.pack
    name = tree.value.get("name")
    if not isinstance(name, str) or not name or " " in name:
        fault = HostFault("it needs a `name` without spaces", "Use a name such as `my-plugin`.", path=("name",))
        yield tree.failing(INVALID_MANIFEST, _NOT_LOADED, fault)
    elif pack.root not in pack.marketplace.values():  # a listed plugin's name is checked at its entry
        yield from _check_reserved_name(tree)


def _check_reserved_name(tree: Tree) -> Iterator[Finding]:
    name = tree.value["name"]
    if _RESERVED_NAME.fullmatch(name.lower()) and not _is_anthropic(tree.value.get("author")):
        why = "names that begin with `claude`, `anthropic` or `cc-plugin` are reserved, though the plugin installs"
        root = tree.unit.pack.marketplace.get(name, tree.unit.pack.root)
        manifest = tree.unit.files.json_object(os.path.join(root, MANIFEST))
        is_released = "version" in tree.value or "version" in manifest  # a new name would break every install
        help = "Name it for what it does."
        yield tree.at(INVALID_MANIFEST, ("name",), f"{_REJECTED}: {why}.", help, doubtful=True, minor=is_released)


def _is_anthropic(author: Any) -> bool:
    return "anthropic" in str(author).lower()


def _check_component_shapes(tree: Tree, consequence: str) -> Iterator[Finding]:
    """Report the first value of the wrong shape under each key. Any one of them loses the whole plugin."""
    faults = [*_shape_faults(tree.value, "parts"), *_malformed_servers(tree.value), *_empty_commands(tree.value)]
    reported_keys = set()
    for fault in faults:
        key = fault.path[0]
        if key in reported_keys:
            continue
        reported_keys.add(key)
        if key in ("skills", "agents", "outputStyles"):
            fault = fault._replace(remedy="Give a path that begins with `./`, or a list of such paths.")
        yield tree.failing(INVALID_MANIFEST, consequence, fault)


def _malformed_servers(manifest: dict[str, Any]) -> Iterator[HostFault]:
    table = manifest.get("mcpServers")
    if not isinstance(table, dict):
        return
    for name, server in table.items():
        fault = why_skipped(server)
        if fault:
            why = f"the server `{clipped(name)}` is malformed, as {fault.why}"
            yield fault._replace(why=why, path=("mcpServers", name, *fault.path))


def _empty_commands(manifest: dict[str, Any]) -> Iterator[HostFault]:
    table = manifest.get("commands")
    if not isinstance(table, dict):
        return
    for name, command in table.items():
        if isinstance(command, dict) and "source" not in command and "content" not in command:
            why = f"the command `{clipped(name)}` has neither `source` nor `content`"
            yield HostFault(why, "Give the path of its file as `source`.", path=("commands", name))


def _check_component_paths(tree: Tree, root: str | None, consequence: str) -> Iterator[Finding]:
    """Check the paths in a manifest or an entry. `root` is the plugin's folder, if that is on this disk."""
    for key in _COMPONENT_KEYS:
        for path in declared_paths(tree.value, key):
            if "://" in path:
                continue
            key_path: KeyPath = (key,)
            if isinstance(tree.value[key], list):
                key_path = (key, tree.value[key].index(path))

            fault = _component_path_fault(key, path)
            if fault:
                yield tree.failing(INVALID_MANIFEST, consequence, fault, key_path)
            elif root and tree.unit.files.is_missing(os.path.join(root, path)):
                message = f"`{clipped(path)}` does not exist, so Claude Code loads no {key} from it."
                yield tree.at(INVALID_MANIFEST, key_path, message, "Correct the path.")
            elif key == "skills" and path.endswith(".md"):
                message = f"`skills` takes folders, so Claude Code reports an error for `{clipped(path)}`."
                yield tree.at(INVALID_MANIFEST, key_path, message, f"Write `{os.path.dirname(path)}/`.")


def _component_path_fault(key: str, path: str) -> HostFault | None:
    if not path.startswith("./") and path != ".":
        return HostFault(f"`{clipped(path)}` does not begin with `./`", "Give a path inside the plugin, from `./`.")
    if key == "agents" and not path.endswith(".md"):
        return HostFault(f"`{clipped(path)}` is not a `.md` file", "List each agent's file, or remove the key.")
    return None


def _check_marketplace(tree: Tree) -> Iterator[Finding]:
    marketplace = tree.value
    fault = _shape_or_name_fault(marketplace, "marketplace")
    if fault:
        yield tree.failing(INVALID_MANIFEST, "Claude Code does not add this marketplace", fault)
    entries = marketplace.get("plugins")
    if not isinstance(entries, list):
        return

    names: set[str] = set()
    for number, entry in enumerate(entries):
        fault = _entry_fault(tree, entry)
        if fault:
            yield tree.failing(INVALID_MANIFEST, _UNINSTALLABLE, fault, ("plugins", number))
            continue

        if entry["name"] in names:
            message = f"{_REJECTED}: an earlier entry has this name, so only one of them can be installed."
            yield tree.at(INVALID_MANIFEST, ("plugins", number, "name"), message, "Rename or remove one.")
            continue
        names.add(entry["name"])
        entry_tree = tree.below("plugins", number)
        if not _is_anthropic(marketplace.get("owner")):
            yield from _check_reserved_name(entry_tree)
        root = None
        if isinstance(entry["source"], str):
            root = plugin_folder(tree.unit.pack.root, marketplace, entry["source"])
        yield from _check_component_shapes(entry_tree, _UNINSTALLABLE)
        yield from _check_component_paths(entry_tree, root, _UNINSTALLABLE)
        if root:
            yield from _compare_entry_with_manifest(entry_tree, root)


def _entry_fault(tree: Tree, entry: Any) -> HostFault | None:
    """The first reason why a marketplace's entry cannot be installed."""
    fault = _shape_or_name_fault(entry, "entry")
    if fault:
        return fault
    fault = _source_fault(tree, entry["source"])
    if fault:
        return fault._replace(path=("source",))
    return None


def _compare_entry_with_manifest(tree: Tree, root: str) -> Iterator[Finding]:
    entry = tree.value
    manifest = tree.unit.files.json_object(os.path.join(root, MANIFEST))
    components = [key for key in _COMPONENT_KEYS if key in entry and key != "mcpServers"]
    if manifest and components and entry.get("strict") is False:
        key = components[0]
        message = f"{_NOT_LOADED}: with a manifest, only a strict entry takes `{key}`."
        yield tree.at(INVALID_MANIFEST, (key,), message, "Remove `strict`, or the plugin's manifest.")

    version = manifest.get("version")
    if isinstance(version, str) and entry.get("version") not in (None, "", version):
        message = f"Claude Code ignores this version, and goes by the plugin's own, {clipped(version)}."
        is_behind = _numbers_in(str(entry["version"])) < _numbers_in(version)
        minor = is_behind and len(tree.unit.pack.marketplace) > 1
        yield tree.at(VERSIONS_DIFFER, ("version",), message, "Remove it here, or keep the two alike.", minor=minor)


def _numbers_in(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]{1,9}", version)]


def _source_fault(tree: Tree, source: Any) -> HostFault | None:
    """Why Claude Code cannot fetch a plugin from the `source` of a marketplace's entry."""
    if not isinstance(source, str):
        return _remote_source_fault(source)
    if not _ADDRESS.match(source):
        return _local_source_fault(tree, source)
    meant = '{"source": "url", "url": "..."}'
    if source.startswith("github:"):
        meant = '{"source": "github", "repo": "OWNER/NAME"}'
    elif source.startswith("npm:"):
        meant = '{"source": "npm", "package": "NAME"}'
    why = f"`{clipped(source)}` is an address, and a source that is text must be a folder"
    return HostFault(why, f"Write `{meant}`.")


def _remote_source_fault(source: Any) -> HostFault | None:
    if not isinstance(source, dict) or not isinstance(source.get("source"), str):
        return HostFault("its source has no `source` key", 'Write `{"source": "github", "repo": "..."}`.')
    shape = known.data("claude-shapes")["source"].get(source["source"])
    if not shape:
        return None
    violations = list(violations_of_schema(source, shape, "its source"))
    if not violations:
        return None
    return HostFault(violations[0].problem, "Correct it.")


def _local_source_fault(tree: Tree, source: str) -> HostFault | None:
    if ".." in source.split("/"):
        return HostFault("its source leaves the marketplace", "Give a path from the folder above `.claude-plugin`.")

    shown = clipped(source)
    metadata = tree.value.get("metadata")
    has_plugin_root = isinstance(metadata, dict) and metadata.get("pluginRoot")
    if source != "." and not source.startswith("./") and not has_plugin_root:
        return HostFault(f"`{shown}` does not begin with `./`", f"Write `./{shown}`.")
    folder = plugin_folder(tree.unit.pack.root, tree.value, source)
    if not tree.unit.files.is_folder(folder) and not tree.unit.files.is_beyond_the_clone(folder):
        return HostFault(f"`{shown}` does not exist", "Correct the path.")
    return None


def _shape_faults(value: Any, shape_name: str) -> Iterator[HostFault]:
    shape = known.data("claude-shapes")["manifest"][shape_name]
    for violation in violations_of_schema(value, shape, "it"):
        remedy = "Correct it."
        if violation.path and violation.path[-1] in ("author", "owner"):
            remedy = 'Write `{"name": "..."}`.'
        why = violation.problem[0].lower() + violation.problem[1:]
        yield HostFault(why, remedy, path=violation.path)


def _shape_or_name_fault(value: Any, shape_name: str) -> HostFault | None:
    """The first fault of a marketplace, or of one of its entries."""
    faults = list(_shape_faults(value, shape_name))
    if faults:
        return faults[0]
    name = value.get("name")
    if isinstance(name, str) and not _VALID_NAME.fullmatch(name):
        return HostFault("a name takes only letters, digits, `.`, `_` and `-`", "Rename it.", path=("name",))
    return None
