"""Decides whether a package.json script only reports.

A script can run anything, so it passes only when each of its commands is a known tool in a known form.
"""

import re
import shlex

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
_OTHER_SHELL_SYNTAX = re.compile(r"[;&|<>`\n]|\$")
_DEEPEST_CALL = 4


def only_reports(name: str, scripts: dict[str, str], depth: int = 0) -> bool:
    if name not in scripts or depth > _DEEPEST_CALL:
        return False
    bodies = [scripts[step] for step in (f"pre{name}", name, f"post{name}") if step in scripts]
    return all(_command_reports(command, scripts, depth) for body in bodies for command in body.split("&&"))


def _command_reports(command: str, scripts: dict[str, str], depth: int) -> bool:
    if _OTHER_SHELL_SYNTAX.search(command):
        return False
    try:
        words = shlex.split(command)
    except ValueError:
        return False
    while words and (words[0] in _WRAPPERS or _ASSIGNMENT.fullmatch(words[0])):
        del words[0]
    if any(_WRITES_OR_WAITS.fullmatch(word) and not word.endswith("=false") for word in words):
        return False
    match words:
        case ["bun", "test", *_]:
            return True
        case [manager, "run", script] | [manager, script] if manager in MANAGERS:
            return only_reports(script, scripts, depth + 1)
        case [program, *arguments]:
            return program in _REPORTERS or not _REPORTERS_WITH.get(program, set()).isdisjoint(arguments)
    return False
