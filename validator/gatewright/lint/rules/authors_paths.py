"""Paths that work only where a prompt was written: in its author's home, or in a plugin's own repository."""

import os
import re
from collections.abc import Iterator

from gatewright.lint.asides import is_aside
from gatewright.lint.claims import is_claimed
from gatewright.lint.page import Page
from gatewright.lint.private_paths import SHARED_HOMES
from gatewright.lint.rules.bundled import MISSING_FILE
from gatewright.report.examples import skill_saying
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.stand_ins import is_generic
from gatewright.text.terminal import clipped

_PLUGIN = {".claude-plugin/plugin.json": '{"name": "kit"}\n', "scripts/sort.py": ""}

NOT_SHARED = Rule(
    "path-not-shared",
    "warning",
    "A prompt names one of its own repository's files by a path that works only for its author. The path goes "
    "through one person's home, or a plugin runs its script from the working directory or from `.claude`, where an "
    "installed plugin does not lie. That is minor in a file that uses `${CLAUDE_PLUGIN_ROOT}` too.",
    bad={"commands/tidy.md": "Run `python3 scripts/sort.py`.\n"} | _PLUGIN,
    good={"commands/tidy.md": "Run `python3 ${CLAUDE_PLUGIN_ROOT}/scripts/sort.py`.\n"}
    | _PLUGIN
    | skill_saying("A log has paths such as `/Users/kestrel/shop/src/app.py`."),
)

_IN_A_HOME = lazy_pattern(r"/(?:Users|home)/(?P<user>[\w.-]+)/(?P<rest>[\w./-]*\w)")
_NOBODY_IN_PARTICULAR = lazy_pattern(r"(?i)(?:your|my)?[-_]?(?:user)?[-_]?(?:name)?|me|you|dev|ubuntu|claude")
_RUN_OF_A_SCRIPT = lazy_pattern(
    r"(?:python3?|bash|sh|node|bun|uv run|npx tsx) +\"?"
    r"(?P<path>(?P<host>(?:~/|\$HOME/)?\.claude/)?[\w./-]+/[\w.-]+\.(?:py|sh|[mc]?js|ts))\b"
)
_CHANGES_FOLDER = lazy_pattern(r"\bcd ")
# One name may be in any project, where a folder and a name together are this one's.
_FEWEST_TELLING_PARTS = 2


def check(page: Page) -> Iterator[Finding]:
    unit = page.unit
    if not page.is_main or not unit.pack.host or page.is_template_or_example or unit.is_personal:
        return
    if page.source.has(b"/Users/") or page.source.has(b"/home/"):
        yield from _check_paths_in_homes(page)
    if unit.pack.plugin:
        yield from _check_scripts_of_plugin(page)


def _check_paths_in_homes(page: Page) -> Iterator[Finding]:
    for match in _IN_A_HOME.finditer(page.source.text, page.markdown.body):
        if match["user"] in SHARED_HOMES or _NOBODY_IN_PARTICULAR.fullmatch(match["user"]):
            continue
        relative = _ending_in_repository(page, match["rest"])
        if relative and _is_to_be_used(page, match.start()):
            message = f"`{clipped(match[0], 100)}` is in one person's home, so nobody else has this path."
            help = f"Write `{relative}`, from the project's root."
            if page.unit.pack.plugin:
                help = "Begin the path with `${CLAUDE_PLUGIN_ROOT}`."
            yield NOT_SHARED.at(page.source, match.start(), message, help)


def _ending_in_repository(page: Page, path: str) -> str | None:
    """The longest ending of a path that leads somewhere from the repository's top."""
    parts = path.split("/")
    # The first part is in the home itself, as `.claude` is, and so is no part of a clone.
    for start in range(1, len(parts) - _FEWEST_TELLING_PARTS + 1):
        ending = "/".join(parts[start:])
        if page.find(ending, page.unit.folders_above[-1:]):
            return ending
    return None


def _check_scripts_of_plugin(page: Page) -> Iterator[Finding]:
    for match in _RUN_OF_A_SCRIPT.finditer(page.source.text, page.markdown.body):
        in_plugin = _path_in_plugin(page, match)
        offset = match.start("path")
        if not in_plugin or not _is_to_be_used(page, offset) or _CHANGES_FOLDER.search(page.source.text, 0, offset):
            continue
        if page.find(in_plugin, [page.unit.pack.root]):
            message = f"An installed plugin lies in a folder of its own, so `{match['path']}` is not found."
            help = f"Write `${{CLAUDE_PLUGIN_ROOT}}/{in_plugin}`."
            # An author who uses the variable in this file means the other path for work on the plugin itself.
            yield NOT_SHARED.at(page.source, offset, message, help, minor=page.source.has(b"CLAUDE_PLUGIN_ROOT"))
        elif not is_generic(os.path.basename(in_plugin)) and is_claimed(page.markdown, offset, match["path"]):
            message = f"This plugin has no `{in_plugin}`, so the command fails."
            help = "Add the script, and begin its path with `${CLAUDE_PLUGIN_ROOT}`."
            yield MISSING_FILE.at(page.source, offset, message, help, doubtful=True)


def _path_in_plugin(page: Page, run: re.Match[str]) -> str | None:
    """Where in the plugin a script is meant to lie, if the command would not find it there."""
    unit = page.unit
    relative = run["path"].removeprefix(run["host"] or "./")
    if relative.startswith(("/", "../")):
        return None
    # The model is told a skill's folder, and `missing-file` judges the paths that start from there.
    if unit.kind == "skill" and not run["host"] and not relative.startswith(("skills/", "plugins/")):
        return None
    starts = [unit.pack.root, unit.folders_above[-1]]
    found = page.find(relative, starts)
    if found:
        path = found.path
    else:
        folder, name = os.path.split(relative)
        found_folder = page.find(folder, starts)
        if not found_folder or len(folder.split("/")) < _FEWEST_TELLING_PARTS:
            return None
        path = os.path.join(found_folder.path, name)
    if not path.startswith(unit.pack.root + os.sep):
        return None
    return os.path.relpath(path, unit.pack.root).replace(os.sep, "/")


def _is_to_be_used(page: Page, offset: int) -> bool:
    """Whether this is in a command or a sentence, and not in a sample of data or of output."""
    fence = page.markdown.fence_at(offset)
    if fence and fence.language not in ("bash", "sh", "shell", "zsh"):
        return False
    before, _ = page.source.line_around(offset)
    if fence and before.lstrip().startswith("#"):
        return False
    return page.markdown.context(offset) != "comment" and not is_aside(page.markdown, offset)
