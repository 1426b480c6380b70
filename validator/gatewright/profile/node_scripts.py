"""Decides whether a package.json script only reports: it changes no file, and it ends by itself.

A script can run anything, so it passes only when each of its commands is a known tool in a known form.
"""

import re

from gatewright.text.shell import split_commands

MANAGERS = ("npm", "pnpm", "yarn", "bun")

_REPORTERS = {
    *("eslint", "oxlint", "stylelint", "standard", "xo", "markdownlint", "knip", "svelte-check"),
    *("jest", "mocha", "ava", "tap", "uvu", "jasmine", "tsd"),
}
# These report only when given one of the arguments.
_REPORTERS_WITH = {
    "prettier": {"--check", "-c", "--list-different", "-l"},
    "biome": {"check", "ci", "lint", "format"},
    "tsc": {"--noEmit"},
    "vue-tsc": {"--noEmit"},
    "vitest": {"run", "--run"},
    "node": {"--test"},
    "next": {"lint"},
    "playwright": {"test"},
    "react-scripts": {"--watchAll=false"},
}
_WRAPPERS = {"npx", "cross-env", "c8", "nyc"}
_WRITES_OR_WAITS = re.compile(r"-[uwo]|--(fix|write|apply|update|test-update|watch|ui|output-?[fF]ile).*")
_ASSIGNMENT = re.compile(r"\w+=.*")
# Operators, redirections, expansions and comments. Package managers do not all give a script to the same shell.
_SHELL_SYNTAX = re.compile(r"[;&|<>`$\n]|(?<!\S)#")
_CLOSED_QUOTES = re.compile(
    r"""(?: [^'"\\]            # an ordinary character
          | \\.                # an escaped one
          | '[^']*'
          | "(?:[^"\\]|\\.)*"
        )*""",
    re.VERBOSE,
)
_MAX_CALL_DEPTH = 4


def only_reports(name: str, scripts: dict[str, str], depth: int = 0) -> bool:
    """Whether a script only reports, together with its pre and post scripts and those that it calls."""
    if name not in scripts or depth > _MAX_CALL_DEPTH:
        return False
    for step in (f"pre{name}", name, f"post{name}"):
        if step in scripts and not _body_only_reports(scripts[step], scripts, depth):
            return False
    return True


def _body_only_reports(body: str, scripts: dict[str, str], depth: int) -> bool:
    # Only plain commands joined by && are judged. `split_commands` itself would pass over a broken quote.
    if _SHELL_SYNTAX.search(body.replace("&&", " ")) or not _CLOSED_QUOTES.fullmatch(body):
        return False
    commands = split_commands(body)
    if len(commands) != body.count("&&") + 1:  # a command is missing, as in `jest &&`
        return False
    if any(command.depth or command.expression or command.then not in ("&&", "") for command in commands):
        return False
    return all(_command_only_reports(command.words, scripts, depth) for command in commands)


def _command_only_reports(words: list[str], scripts: dict[str, str], depth: int) -> bool:
    while words and (words[0] in _WRAPPERS or _ASSIGNMENT.fullmatch(words[0])):
        words = words[1:]
    if any(_WRITES_OR_WAITS.fullmatch(word) and not word.endswith("=false") for word in words):
        return False
    match words:
        case ["bun", "test", *_]:
            return True
        case [manager, "run", script] | [manager, script] if manager in MANAGERS:
            return only_reports(script, scripts, depth + 1)
        case [program, *arguments] if program in _REPORTERS_WITH:
            return any(argument in _REPORTERS_WITH[program] for argument in arguments)
        case [program, *_]:
            return program in _REPORTERS
    return False
