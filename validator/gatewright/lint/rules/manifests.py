"""JSON files: hook files, and the manifests of plugins and marketplaces."""

import json
import os
from collections.abc import Iterator
from typing import Any

from gatewright.hosts.claude import known
from gatewright.lint.packs import declared_paths
from gatewright.lint.rules.hooks import Locate, check_hooks
from gatewright.lint.unit import Unit
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.terminal import clipped
from gatewright.text.yaml_values import KeyPath, YamlError, parse_yaml

_MANIFEST = ".claude-plugin/plugin.json"
_HOOKS = {"hooks/hooks.json": '{"hooks": {}}\n'}

INVALID_JSON = Rule(
    "invalid-json",
    "error",
    "A manifest or hook file is not a JSON object. Claude Code loads nothing from it. A plugin's hook file must also "
    "have no BOM.",
    bad={_MANIFEST: '{"name": "kit",}\n'},
    good={_MANIFEST: '{"name": "kit"}\n'},
)
INVALID_MANIFEST = Rule(
    "invalid-manifest",
    "error",
    "A manifest has a field that Claude Code rejects, or names a path that is not there. Paths begin with `./`, and "
    "`agents` lists files.",
    bad={_MANIFEST: '{"name": "kit", "hooks": "more.json"}\n', "more.json": '{"hooks": {}}\n'},
    good={_MANIFEST: '{"name": "kit", "hooks": "./more.json"}\n', "more.json": '{"hooks": {}}\n'},
)
HOOKS_NAMED_TWICE = Rule(
    "hooks-named-twice",
    "warning",
    "The manifest names `hooks/hooks.json`, which Claude Code loads anyway. The version that we observed copes; "
    "older ones are reported to lose all of the plugin's hooks.",
    bad={_MANIFEST: '{"name": "kit", "hooks": "./hooks/hooks.json"}\n'} | _HOOKS,
    good={_MANIFEST: '{"name": "kit"}\n'} | _HOOKS,
)


def check(unit: Unit) -> Iterator[Finding]:
    source = unit.source
    loses = "Claude Code loads nothing from this file"
    try:
        value = json.loads(source.text)
    except (ValueError, RecursionError) as error:
        help = f"{getattr(error, 'msg', 'It nests too deeply')}. JSON has no comments and no trailing commas."
        yield INVALID_JSON.at(source, getattr(error, "pos", 0), f"This is not JSON, so {loses}.", help)
        return
    if not isinstance(value, dict):
        yield INVALID_JSON.at(source, 0, f"This is not a JSON object, so {loses}.", "Put its keys inside `{}`.")
        return
    locate = _locator(unit)
    if unit.kind == "hook file" and unit.pack.plugin:
        if source.raw.startswith("\ufeff"):
            yield INVALID_JSON.at(source, 0, f"This file begins with a BOM, so {loses}.", "Save it without one.")
        if not value.keys() & {"hooks", "modules"}:
            event = next((key for key in value if key in known.HOOK_EVENTS), "")
            yield INVALID_MANIFEST.at(
                source,
                locate((event,)),
                f"There is no `hooks` key, so {loses}.",
                'Wrap the events in `{"hooks": ...}`.',
            )
    if isinstance(value.get("hooks"), dict):
        yield from check_hooks(unit, value["hooks"], lambda path: locate(("hooks", *path)))
    elif unit.kind == "hook file" and "hooks" in value:
        yield INVALID_MANIFEST.at(
            source, locate(("hooks",)), "`hooks` is not an object, so none of them runs.", "Map each event to a list."
        )
    if unit.place.path.endswith("plugin.json"):
        yield from _plugin(unit, value, locate)
    elif unit.kind == "manifest":
        yield from _marketplace(unit, value, locate)


def _locator(unit: Unit) -> Locate:
    def locate(path: KeyPath) -> int:
        # JSON is YAML, whose parser gives positions. This runs only for a finding.
        if not positions:
            try:
                parsed = parse_yaml(unit.source.text.replace("\t", " ").replace("\\ud", "\\u0"))
                positions.update(parsed.values | parsed.keys)
            except YamlError:
                positions[()] = (1, 1)
        return unit.source.offset(*positions.get(path, (1, 1)))

    positions: dict[KeyPath, tuple[int, int]] = {}
    return locate


def _plugin(unit: Unit, manifest: dict[str, Any], locate: Locate) -> Iterator[Finding]:
    def rejected(key: str, why: str, help: str) -> Finding:
        return INVALID_MANIFEST.at(unit.source, locate((key,)), f"Claude Code does not load this plugin: {why}.", help)

    name = manifest.get("name")
    if not isinstance(name, str) or not name or " " in name:
        yield rejected("name", "it needs a `name` without spaces", "Use a name such as `my-plugin`.")
    if not isinstance(manifest.get("version", ""), str):
        yield rejected("version", "its `version` is not text", "Put it in quotes.")
    for key in ("skills", "commands", "agents", "hooks"):
        for path in declared_paths(manifest, key):
            if not path.startswith("./") and path != ".":
                yield rejected(
                    key, f"`{clipped(path)}` does not begin with `./`", "Give a path inside the plugin, from `./`."
                )
            elif key == "agents" and not path.endswith(".md"):
                yield rejected(
                    key, f"`{clipped(path)}` is not a `.md` file", "List each agent's file, or remove the key."
                )
            elif not os.path.exists(os.path.join(unit.pack.root, path)):
                message = f"`{clipped(path)}` does not exist, so Claude Code loads no {key} from it."
                yield INVALID_MANIFEST.at(unit.source, locate((key,)), message, "Correct the path.")
            elif key == "hooks" and os.path.normpath(path) == os.path.join("hooks", "hooks.json"):
                message = (
                    "Claude Code loads this file anyway, and older versions lose all hooks when it is named again."
                )
                yield HOOKS_NAMED_TWICE.at(unit.source, locate((key,)), message, "Remove it from the manifest.")


def _marketplace(unit: Unit, manifest: dict[str, Any], locate: Locate) -> Iterator[Finding]:
    for key, kind in (("name", str), ("owner", dict), ("plugins", list)):
        if not isinstance(manifest.get(key), kind):
            message = f"Claude Code does not add a marketplace without a well-formed `{key}`."
            yield INVALID_MANIFEST.at(
                unit.source, locate((key,)), message, "It needs a name, an owner object and a list of plugins."
            )
    metadata, plugins = manifest.get("metadata"), manifest.get("plugins")
    base = str(metadata.get("pluginRoot", "")) if isinstance(metadata, dict) else ""
    for number, plugin in enumerate(plugins if isinstance(plugins, list) else ()):
        path = plugin.get("source") if isinstance(plugin, dict) else None
        if isinstance(path, str) and not any(
            os.path.isdir(os.path.join(unit.pack.root, at, path)) for at in ("", base)
        ):
            message = f"`{clipped(path)}` does not exist, so this plugin cannot be installed."
            yield INVALID_MANIFEST.at(unit.source, locate(("plugins", number, "source")), message, "Correct the path.")
