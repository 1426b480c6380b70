"""How Codex reads an agent, which is a TOML file."""

import re
from typing import Any

from gatewright.hosts.reading import HostFault, Placement, Reading, dropped
from gatewright.hosts.refusals import kind_of
from gatewright.hosts.toml_files import line_of_toml_key, parse_toml
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import near_miss
from gatewright.text.source import Source
from gatewright.text.terminal import clipped

_REQUIRED_KEYS = ("name", "description", "developer_instructions")
_TEXT_KEYS = (*_REQUIRED_KEYS, "model", "model_reasoning_effort", "instructions")
_TABLE_KEYS = ("tools", "skills", "mcp_servers", "features")
_CHOICES = {
    "sandbox_mode": ("read-only", "workspace-write", "danger-full-access"),
    "approval_policy": ("untrusted", "on-failure", "on-request", "never"),
}
_KNOWN_KEYS = (*_TEXT_KEYS, *_TABLE_KEYS, *_CHOICES)
# Codex refuses every key that it does not know, but it knows hundreds. People bring these along from other hosts.
_FOREIGN_KEY = lazy_pattern(
    r"(?:system_)?prompt|color|mode|role|temperature|version|reasoning_effort|effort|max_turns|allowed_tools"
    r"|.*(?:-|[a-z][A-Z]).*"  # any key in kebab-case or camelCase
)
_ESCAPE = lazy_pattern(r"\\(.)")
_OPENS_INLINE_TABLE = lazy_pattern(r"= *\{")


def check_agent(source: Source, placement: Placement) -> Reading:
    file_name = placement.parts[-1]
    if not file_name.endswith(".toml"):
        return dropped("only .toml files are read", "Write it as TOML, with the body in `developer_instructions`.")

    # Codex reads TOML 1.1, which adds two escapes and lets an inline table span lines. Python reads only 1.0.
    fields = parse_toml(_ESCAPE.sub(_replace_new_escape, source.text))
    if isinstance(fields, Reading):
        refusal = fields
        if _OPENS_INLINE_TABLE.search(source.lines[refusal.line - 1]):
            return Reading(loaded=True)
        return refusal

    for key, value in fields.items():
        fault = _value_fault(key, value) or _key_fault(key)
        if fault:
            return dropped(fault.why, fault.remedy, line_of_toml_key(source, key))
    # If config.toml names the file, it may supply the keys that the file leaves out.
    if file_name not in placement.read_sibling("config.toml"):
        for key in _REQUIRED_KEYS:
            if not fields.get(key, "").strip():
                return dropped(f"it has no `{key}`", "Add it, above any [table].", line_of_toml_key(source, key))
    return Reading(loaded=True, name=fields.get("name", ""), description=fields.get("description", ""))


def _replace_new_escape(escape: re.Match[str]) -> str:
    if escape[1] in ("e", "x"):
        return "\\t"
    return escape[0]


def _value_fault(key: str, value: Any) -> HostFault | None:
    if key in _TEXT_KEYS and not isinstance(value, str):
        return HostFault(f"`{key}` is {kind_of(value)}", "Make it text.")
    if key in _TABLE_KEYS and not isinstance(value, dict):
        return HostFault(f"`{key}` is {kind_of(value)}, not a table", "Remove it, or write it as in config.toml.")
    if key in _CHOICES and isinstance(value, str) and value not in _CHOICES[key]:
        return HostFault(f"`{key}` cannot be `{clipped(value)}`", f"Use one of {', '.join(_CHOICES[key])}.")
    return None


def _key_fault(key: str) -> HostFault | None:
    if key in _KNOWN_KEYS:
        return None
    meant = near_miss(key, _KNOWN_KEYS)
    if not meant and not _FOREIGN_KEY.fullmatch(key):
        return None
    if key.endswith("prompt"):
        meant = "developer_instructions"
    why = f"`{clipped(key)}` is not a key it knows"
    if meant:
        return HostFault(why, f"Did you mean `{meant}`?")
    return HostFault(why, "Remove it.")
