"""Output styles, and the setting that chooses one."""

import os
from collections.abc import Iterator

from gatewright.hosts.claude import known
from gatewright.hosts.claude.loader import Loaded, parse_boolean
from gatewright.hosts.reading import Placement
from gatewright.lint.paths import files_below
from gatewright.lint.rules import header
from gatewright.lint.rules.keys import MISSPELT_KEY
from gatewright.lint.rules.setup.examples import example
from gatewright.lint.rules.setup.tree import Tree
from gatewright.lint.rules.values import INVALID_VALUE
from gatewright.lint.unit import Unit
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.similar import near_miss
from gatewright.text.source import Source
from gatewright.text.terminal import clipped

_TERSE = {".claude/output-styles/terse.md": "---\nname: Very Terse\n---\nAnswer in a line.\n"}

UNKNOWN_STYLE = Rule(
    "unknown-output-style",
    "error",
    "`outputStyle` names no style, so the default is used. A style goes by its `name`, in the same letter case, and "
    "by its file only if it has none. A name that may be the user's own is left alone.",
    bad=example(".claude/settings.json", {"outputStyle": "terse"}) | _TERSE,
    good=example(".claude/settings.json", {"outputStyle": "Very Terse"}) | _TERSE,
)

_BOOLEAN_KEYS = ("keep-coding-instructions", "force-for-plugin")
_KEYS = ("name", "description", *_BOOLEAN_KEYS)


def check(unit: Unit) -> Iterator[Finding]:
    yield from header.check(unit)
    for key, value in unit.claude.fields.items():
        meant = near_miss(key, _KEYS)
        if meant and meant not in unit.claude.fields:
            message = f"Claude Code ignores `{clipped(key)}`."
            yield MISSPELT_KEY.at(unit.source, unit.key_offset(key), message, f"Did you mean `{meant}`?")
        elif key in _BOOLEAN_KEYS and parse_boolean(value) is None:
            message = f"`{key}` must be true or false, so Claude Code ignores it."
            yield INVALID_VALUE.at(unit.source, unit.value_offset(key), message, "Correct the value.")


def check_choice(tree: Tree) -> Iterator[Finding]:
    """Check the `outputStyle` of a settings file."""
    chosen = tree.value.get("outputStyle")
    if not isinstance(chosen, str) or chosen.lower() in known.OUTPUT_STYLES:
        return
    names = _style_names_by_file(tree.unit)
    if chosen in names.values():
        return
    meant = names.get(chosen.removesuffix(".md")) or near_miss(chosen, [*names.values(), *known.OUTPUT_STYLES])
    if meant:
        message = f"No style is called `{clipped(chosen)}`, so Claude Code uses the default."
        yield tree.at(UNKNOWN_STYLE, ("outputStyle",), message, f"Write `{meant}`.")


def _style_names_by_file(unit: Unit) -> dict[str, str]:
    """The name of each style beside a settings file, by its file's name without `.md`."""
    folder = os.path.join(unit.folder, "output-styles")
    names = {}
    for path in files_below(unit.workspace.layout, folder):
        if not path.endswith(".md"):
            continue
        source = Source(path, unit.files.head(os.path.join(folder, path)))
        style = Loaded(source, "output style", Placement((path,)))
        stem = os.path.basename(path).removesuffix(".md")
        names[stem] = style.declared_name or stem
    return names
