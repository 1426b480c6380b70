"""What a skill or an agent declares that it can do, and what its files appear to do."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from gatewright.hosts.claude.body import inline_shell
from gatewright.hosts.claude.tools import tool_list, tool_name
from gatewright.inspection.signs import MAX_LINE, SHELL_WRITE, SIGNS, TOOLS
from gatewright.text.markdown import Markdown
from gatewright.text.source import Source

CAPABILITIES = ("network", "run", "write")

_SHELLS = ("sh", "bash", "zsh", "shell", "ps1")
_SHELL_SHEBANG = re.compile(r"#!.*\b(?:ba|z|da)?sh\b")
_DATA_SUFFIXES = (".json", ".yaml", ".yml", ".toml", ".csv", ".txt", ".png", ".jpg", ".svg", ".pdf")


class Use(NamedTuple):
    """A sign that a capability is used, and where it was seen."""

    capability: str
    where: str


def declared(fields: dict[str, Any]) -> list[str]:
    """The capabilities that a header lists, at its top level or else under `metadata`."""
    listed = None
    if "capabilities" in fields:
        listed = fields["capabilities"]
    elif isinstance(fields.get("metadata"), dict):
        listed = fields["metadata"].get("capabilities")
    return [name.lower() for name in tool_list(listed)]


def used(files: Mapping[str, bytes], main: str, kind: str, fields: dict[str, Any]) -> list[Use]:
    """The capabilities that the header of `main` gives, and the first sign of each capability in each file."""
    uses = [*_uses_by_tools(main, kind, fields), *_uses_by_keys(main, fields)]
    for name, data in files.items():
        first: dict[str, Use] = {}
        for use in _uses_in_file(name, Source(name, data)):
            first.setdefault(use.capability, use)
        uses += first.values()
    return uses


def _uses_by_tools(main: str, kind: str, fields: dict[str, Any]) -> Iterator[Use]:
    key = "tools" if kind == "agent" else "allowed-tools"
    names = [tool_name(tool) for tool in tool_list(fields.get(key))]
    has_every_tool = "*" in names or (kind == "agent" and key not in fields)
    for capability, prefixes in TOOLS.items():
        matching = [name for name in names if name.startswith(prefixes)]
        if has_every_tool:
            yield Use(capability, f"{main}: it has every tool")
        elif matching:
            yield Use(capability, f"{main}: the tool {matching[0]}")


def _uses_by_keys(main: str, fields: dict[str, Any]) -> Iterator[Use]:
    hooks = fields.get("hooks")
    if hooks:
        yield Use("run", f"{main}: hooks")
    if fields.get("mcpServers"):
        yield Use("run", f"{main}: mcpServers")
        yield Use("network", f"{main}: mcpServers")
    if hooks and SIGNS["network"].search(str(hooks)):
        yield Use("network", f"{main}: hooks")


def _uses_in_file(name: str, source: Source) -> Iterator[Use]:
    if name.endswith(_DATA_SUFFIXES):
        return
    if source.is_binary:
        for capability in CAPABILITIES:
            yield Use(capability, f"{name}: it is binary, and cannot be read")
    elif name.endswith(".md"):
        yield from _uses_in_markdown(name, source)
    else:
        suffix = name.rpartition(".")[2]
        is_shell = suffix in _SHELLS or bool(_SHELL_SHEBANG.match(source.text))
        if is_shell:
            yield Use("run", f"{name}: a shell script")
        yield from _uses_in_code(name, source.text, 1, is_shell=is_shell)


def _uses_in_markdown(name: str, source: Source) -> Iterator[Use]:
    markdown = Markdown(source)
    for fence in markdown.fences:
        line, _ = source.position(fence.start)
        yield from _uses_in_code(name, fence.content, line + 1, is_shell=fence.language in _SHELLS)
    for span in markdown.spans:
        if span.kind == "code":
            line, _ = source.position(span.start)
            yield from _uses_in_code(name, source.text[span.start : span.end], line, is_shell=False)
    for shell in inline_shell(source.text):
        line, _ = source.position(shell.offset)
        yield Use("run", f"{name}:{line}: an inline command")


def _uses_in_code(name: str, text: str, first_line: int, *, is_shell: bool) -> Iterator[Use]:
    for number, line in enumerate(text.split("\n"), first_line):
        if line.lstrip().startswith(("#", "//")):
            continue
        for capability, sign in SIGNS.items():
            is_shell_write = is_shell and capability == "write" and SHELL_WRITE.search(line)
            if is_shell_write or sign.search(line[:MAX_LINE]):
                yield Use(capability, f"{name}:{number}: {line.strip()[:80]}")
