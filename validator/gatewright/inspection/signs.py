"""Patterns for code that appears to reach the network, run programs, write files, or download code to run."""

import re
from functools import lru_cache
from typing import NamedTuple

from gatewright.text.patterns import lazy_pattern

MAX_LINE = 2000
"""Only this much of a line is searched, so that minified code stays quick."""
_MAX_QUOTED = 160

TOOLS = {
    "network": ("WebFetch", "WebSearch", "mcp__"),
    "run": ("Bash", "PowerShell", "Monitor", "Agent", "Task"),
    "write": ("Write", "Edit", "NotebookEdit"),
}
"""For each capability, how the names of the tools that give it begin."""
_UNLIMITED_TOOLS = ("Bash", "PowerShell", "*")


def _any_of(*alternatives: str) -> re.Pattern[str]:
    return lazy_pattern("|".join(alternatives))


_COMMAND_START = r"""(?:^|[\s;|&(`'"])"""
_NETWORK_MODULES = (
    r"requests|httpx|aiohttp|urllib3|urllib\.request|http\.(?:client|server)|socket|ftplib|smtplib|websockets?"
    r"|paramiko|boto3|openai|anthropic"
)
_NETWORK_COMMANDS = (
    r"curl|wget|ssh|scp|nc|ncat|telnet|npx|git (?:clone|fetch|pull|push)|(?:pip3?|npm) install|gh (?:api|pr|issue)"
)
_NETWORK = _any_of(
    # import os, requests
    rf"(?:\bimport\s+(?:[\w.]+\s*,\s*)*|\bfrom\s+|import_?\w*\(\s*['\"])(?:{_NETWORK_MODULES})\b",
    # from urllib import request
    r"from\s+(?:urllib|http)\s+import\s.*\b(?:request|client|server)",
    # fetch(url)
    r"\b(?:urlopen|open_connection|fetch|XMLHttpRequest|WebSocket)\s*\(",
    # require("node:https")
    r"""(?:require\(|from\s+)['"](?:node:)?(?:https?|net|dgram|tls|axios|undici)['"]""",
    # Go, Rust, Ruby and PowerShell
    r'"net(?:/http)?"',
    r"\b(?:reqwest|std::net|Net::HTTP|Invoke-WebRequest)\b",
    # Shell
    r"/dev/(?:tcp|udp)/",
    rf"""{_COMMAND_START}(?:{_NETWORK_COMMANDS})[\s'"]""",
)
_RUN = _any_of(
    r"\b(?:subprocess|child_process|os/exec|process::Command|create_subprocess_\w+|Deno\.Command|Bun\.spawn)\b",
    r"\bos\.(?:system|popen|exec\w*|spawn\w*)\b",
    r"from\s+os\s+import\s.*\b(?:system|popen)",
    # eval(text), but not model.eval()
    r"(?<![\w.])(?:eval|exec|system)\s*\(",
)
_WRITE = _any_of(
    # open(path, "w"), path.open("r+")
    r"""\bopen\(.*(?:,\s*|mode\s*=\s*|(?<=\.open\())['"](?:[wax][bt+]*|r[bt]?\+b?)['"]""",
    r"\bshutil\.(?:copy|move|rmtree)",
    r"\.(?:write_(?:text|bytes)|unlink|mkdir|rmdir|touch|to_csv|savefig)\(",
    r"\bos\.(?:remove|rename|replace|makedirs|WriteFile|Create)\b",
    # JavaScript, Rust and Ruby
    r"\b(?:(?:write|append|copy)File|createWriteStream|(?:rm|mkdir|unlink|rename)Sync"
    r"|File::create|fs::write|File\.write)",
)
SIGNS = {"network": _NETWORK, "run": _RUN, "write": _WRITE}
"""For each capability, the pattern of a line of code that uses it."""

SHELL_WRITE = _any_of(
    # date >log, but not 2>&1 or >/dev/null
    r"(?<![-=<\w])\d?>>?\s*(?!&|\s|/dev/)",
    r"(?:^|[\s;|&(])(?:rm|mv|cp|tee|touch|mkdir|sed -i)\s",
)

_PACKAGE_FETCHERS = (
    r"npx(?! --no)|bunx|uvx|(?:pnpm|yarn) dlx|pipx run|docker run|uv (?:tool run|run .*--with)"
    r"""|deno run .*(?:https?|npm|jsr):|go run \S+@|(?:pip3?|npm|pnpm|bun)['", ]+install"""
)
_DOWNLOADS_AND_RUNS = _any_of(
    # curl URL | sh, or wget URL && chmod +x
    r"\b(?:curl|wget|iwr|irm|Invoke-(?:WebRequest|RestMethod))\b[^\n]*"
    r"(?:\|\s*(?:sudo )?(?:\w*sh|python\S*|node|iex)\b|(?:&&|;)\s*(?:chmod \+x|\w*sh ))",
    # bash <(curl URL)
    r"(?:\b(?:\w*sh|source|eval|iex)\b|^\.)[^\n]{0,9}\(\s*(?:curl|wget|iwr|irm)\b",
    # npx package
    rf"""{_COMMAND_START}(?:{_PACKAGE_FETCHERS})(?:[\s'",]|$)""",
)
# echo "Install it with npm install", unless that is piped to another command
_PRINTED_TEXT = lazy_pattern(r"""\b(?:echo|printf) +(?:"[^"`$]*"|'[^']*')(?! *\|[^|])""")
# Only where no quote or backslash comes first, so that the `#` is sure to begin a comment.
_CODE_THEN_COMMENT = lazy_pattern(r"""^([^'"`#\\]*)\s#\s.*""")
# https://example.com, or URL=https://example.com
_BARE_URL = lazy_pattern(r"(?:\w+=)?(?:https?|wss?)://\S+$")


class Reach(NamedTuple):
    """The first text that can download and run code, and the first that can reach the network. Either may be ""."""

    downloads: str
    network: str


@lru_cache(maxsize=256)
def reach_of_code(text: str) -> Reach:
    """The reach of a command or a script."""
    lines = _lines_that_run(text)
    downloads = _first_download(lines)
    network = _first_network_use(lines) or downloads
    return Reach(downloads[:_MAX_QUOTED], network[:_MAX_QUOTED])


@lru_cache(maxsize=256)
def reach_of_tools(text: str) -> Reach:
    """The reach of a list of approved tools and commands, separated by commas."""
    tools = [tool.strip() for tool in text.split(",")]
    for tool in tools:
        if tool in _UNLIMITED_TOOLS:
            return Reach(tool, tool)

    reach = reach_of_code(" \n".join(tools) + " ")
    for tool in tools:
        if tool.startswith(TOOLS["network"]):
            return Reach(reach.downloads, tool)
    return reach


def _lines_that_run(text: str) -> list[str]:
    """The lines of a script, without comments and without text that is only printed."""
    lines = []
    for line in text.split("\n"):
        code = line.strip()[:MAX_LINE]
        if not code.startswith(("#", "//", "*")):
            code = _CODE_THEN_COMMENT.sub(r"\1", code)
            lines.append(_PRINTED_TEXT.sub("", code))
    return lines


def _first_download(lines: list[str]) -> str:
    for line in lines:
        if _DOWNLOADS_AND_RUNS.search(line):
            return line
    return ""


def _first_network_use(lines: list[str]) -> str:
    for line in lines:
        # The pattern wants a space after a command's name.
        if _NETWORK.search(f"{line} ") or _BARE_URL.match(line):
            return line
    return ""
