"""Scripts and files that a project's instructions and prompts name, and that the project does not have."""

import os
from collections.abc import Iterator

from gatewright.lint.claims import is_claimed, labels_a_fence
from gatewright.lint.layout import NAMED_AFTER_ANOTHER_HOST
from gatewright.lint.moved import has_common_name, is_among_look_alikes, path_from
from gatewright.lint.page import Page
from gatewright.lint.rules.bundled import BUNDLE_FOLDERS
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.markdown import LIST_LINE
from gatewright.text.patterns import lazy_pattern
from gatewright.text.shell import split_commands
from gatewright.text.similar import did_you_mean
from gatewright.text.stand_ins import is_generic, is_stand_in

_PACKAGE = {"package.json": '{"scripts": {"test": "vitest"}}\n'}
_SOURCE = {"src/store.py": ""}

UNKNOWN_SCRIPT = Rule(
    "unknown-script",
    "warning",
    "Instructions name a package script, a make target or a just recipe that the project does not have. One that "
    "any of its packages has is left alone.",
    bad={"CLAUDE.md": "Before a commit, run `npm run test:smoke`.\n"} | _PACKAGE,
    good={"CLAUDE.md": "Run `npm run test`, or `npm run <script>`.\n"} | _PACKAGE,
)
STALE_PATH = Rule(
    "stale-path",
    "warning",
    "Instructions name a file that is not in the project, though its top folder is. Examples, files that the agent "
    "is told to write, files of another repository and files that git ignores are left alone. One that the "
    "repository's history does not know is minor, unless a command runs it. A project's own "
    "skills, commands and agents often name files of no particular project, so they are told only of one that moved, "
    "that a recent commit deleted, or that they are sent to in `.claude`.",
    bad={"CLAUDE.md": "Notes are stored by `src/storage.py`.\n"} | _SOURCE,
    good={"CLAUDE.md": "See `src/store.py`. Put a new verb in a file such as `src/export.py`.\n"} | _SOURCE,
)

# These find candidates. A command is then read as a shell reads it.
_RUNNER = lazy_pattern(r"(?m)(?:`|^[ \t]*(?:\$ )?|&& )(?P<command>(?:npm|pnpm|yarn|bun|make|just) [^`\n]+)")
_PATH = lazy_pattern(
    r"(?m)(?:`|(?:`|^[ \t]*)(?:bash|sh|node|python3?) |^[ \t]*(?=\./))"
    r"(?P<path>(?:\./)?[\w.-]+(?:/[\w.@-]+)+\.[A-Za-z]{1,5})(?=[`:\s])"
)
_MARKDOWN_LINE = lazy_pattern(r"\s*(?:[-*+] |\d+\. |\*\*|\|)")
_SCRIPT_NAME = lazy_pattern(r"[a-z][\w-]*(?::[\w-]+)*(?<![-_])")  # a shell reads `test-<name>` as `test-`
_SHELL_LANGUAGES = ("", "bash", "sh", "shell", "zsh", "console")
_MAKEFILES = ("Makefile", "makefile", "GNUmakefile")
_JUSTFILES = ("justfile", "Justfile", ".justfile")
# With one of these, a file has targets that its own text does not spell out.
_MORE_TARGETS = lazy_pattern(r"(?m)^(?:-?include|import\??|mod\??) |^%[^.\n]*:|^[\w-]*[$%][^=\n]*:(?!=)|^\.DEFAULT:")
_TARGETS = lazy_pattern(r"(?m)^@?(?:alias )?(?P<names>[^\s#:][^#:\n]*):")
_DENIED_BEFORE = lazy_pattern(
    r"(?i)\b(?:not?|never|don't|avoid|without|removed|deleted|legacy|old|was|formerly|former|previously)\b[^.]*$"
)
_DENIED_AFTER = lazy_pattern(
    r"(?i)[^.]*\b(?:removed|deleted|deprecated|no longer|not exist|generated|ignored|planned)\b"
    r"|`? (?:was|were|used to|became|has been|will)\b"
)
# "upstream", "in the billing repo", an address
_OTHER_REPOSITORY = lazy_pattern(
    r"(?i)\bupstream\b|\b(?:consuming|consumer|target|downstream|host|user's) (?:project|repo)"
    r"|\b(?:github|gitlab)\.com/"
    r"|\b(?:another|other|separate|sibling|(?:in|from) the (?!same|current|main|git)\S+) repo(?:sitory)?\b"
)
_OWNER_AND_REPOSITORY = lazy_pattern(r"`(?P<owner>[\w-]+)/[\w-]+`\W{1,5}$")
# Instructions name these to say how a host works, whether or not the project has them.
_FILES_OF_HOSTS = (".claude/settings.json", ".github/copilot-instructions.md", ".codex/config.toml")
_SENDS_THE_AGENT = lazy_pattern(r"(?i)\b(?:read|see|follow|load|consult|refer to|per|run|bash|node|python3?)\b")
_PART_OF_THE_SET_UP = lazy_pattern(r"\.claude/(?:agents|commands|hooks|rules|scripts|skills)/")
_BUILD_OUTPUT = lazy_pattern(r"(?:^|/)(?:dist|build|out|target|node_modules|generated|tmp)/|\.local\.|\.env\b")
# Greek to Thai, and Chinese, Japanese and Korean.
_OTHER_ALPHABET = lazy_pattern("[\u0370-\u0e7f\u3040-\u9fff\uac00-\ud7af]{2}")
_WRITTEN_BY_A_PROGRAM = lazy_pattern(r"\.(?:jsonl|log|lock|pid|db|sqlite)$|(?:[-_/.](?:lock|state|cache)|^\..*)\.json$")


def check(page: Page) -> Iterator[Finding]:
    if page.is_template_or_example or not _describes_this_project(page):
        return
    yield from _check_scripts(page)
    for offset, relative in _dead_paths(page):
        if _is_known_to_be_gone(page, relative):
            yield _stale_path(page, offset, relative)
        elif _is_in_english(page, offset):
            yield _stale_path(page, offset, relative, minor=_may_be_yet_to_come(page, offset))


def check_prompt(page: Page) -> Iterator[Finding]:
    unit = page.unit
    if not unit.pack.project or not page.is_main or page.is_template_or_example or not _describes_this_project(page):
        return
    for offset, relative in _dead_paths(page):
        if unit.kind == "skill" and relative.partition("/")[0] in BUNDLE_FOLDERS:
            continue  # `missing-file` judges these
        before, _ = page.source.line_around(offset)
        is_in_set_up = _PART_OF_THE_SET_UP.match(relative) and _SENDS_THE_AGENT.search(before)
        if is_in_set_up or _is_known_to_be_gone(page, relative):
            yield _stale_path(page, offset, relative)


def _is_in_english(page: Page, offset: int) -> bool:
    """The words around a path tell whether it should exist, and lint reads them only in English."""
    return not _OTHER_ALPHABET.search("".join(page.source.line_around(offset)))


def _deleted_files(page: Page) -> set[str]:
    repository = page.unit.repository
    return page.unit.workspace.deleted_files(repository) if repository else set()


def _is_known_to_be_gone(page: Page, relative: str) -> bool:
    if _has_moved(page, relative):
        return True
    deleted = _deleted_files(page)
    return any(os.path.join(folder, os.path.normpath(relative)) in deleted for folder in page.unit.folders_above)


def _may_be_yet_to_come(page: Page, offset: int) -> bool:
    """For a file that is not known to be gone: whether git has a history to know it by, and no command runs it."""
    return bool(_deleted_files(page)) and not page.markdown.fence_at(offset)


def _describes_this_project(page: Page) -> bool:
    """A person's own instructions are for any project, and those kept deep in a repository may be there to copy."""
    unit = page.unit
    if unit.is_personal:
        return False
    if unit.pack.project:
        return bool(unit.own_project)
    if unit.folder == unit.folders_above[-1]:
        return True
    if NAMED_AFTER_ANOTHER_HOST.match(os.path.basename(unit.folder).lstrip(".")):
        return False
    # Instructions for a part of the project lie beside that part.
    return any(not name.startswith(".") and not name.endswith(".md") for name in unit.files.listing(unit.folder))


def _is_asserted(page: Page, offset: int, written: str) -> bool:
    """Whether the text, in code, says that this is there."""
    fence = page.markdown.fence_at(offset)
    if fence:
        if fence.language not in _SHELL_LANGUAGES or "git clone" in fence.content:
            return False
    elif page.markdown.context(offset) != "code":
        return False
    before, after = page.source.line_around(offset)
    if fence and not fence.language and before.endswith("`") and _MARKDOWN_LINE.match(before):
        return False  # a sample of a report
    if before.startswith("  ") and not fence and not LIST_LINE.match(before):
        line_above, _ = page.source.line_around(offset - len(before) - 1)
        before = line_above + before  # a list's item that was wrapped
    if _DENIED_BEFORE.search(before) or _DENIED_AFTER.match(after, len(written)):
        return False
    return is_claimed(page.markdown, offset, written)


def _check_scripts(page: Page) -> Iterator[Finding]:
    reported = set()
    for match in _RUNNER.finditer(page.source.text, page.markdown.body):
        commands = split_commands(match["command"])
        name = _script_name(commands[0].words)
        if not name or name in reported:
            continue
        runner = commands[0].program
        names = _names_for(page, runner, name)
        offset = match.start("command")
        if names and name not in names and _is_asserted(page, offset, match["command"]):
            reported.add(name)
            kind = {"make": "target", "just": "recipe"}.get(runner, "package script")
            message = f"The project has no {kind} `{name}`, so this command fails."
            help = did_you_mean(name, names) or "Name one that it has, or remove the mention."
            yield UNKNOWN_SCRIPT.at(page.source, offset, message, help)


def _script_name(words: list[str]) -> str | None:
    """The script that a command runs, unless it may be a program or one of the runner's own subcommands."""
    runner, *arguments = words
    if not arguments or "--if-present" in arguments:
        return None
    if runner in ("make", "just"):
        is_prose = len(arguments) > 1 and "=" not in arguments[1]
        name = "" if is_prose else arguments[0]
    elif arguments[0] == "run" and len(arguments) > 1:
        name = arguments[1]
        # Yarn and Bun also run an installed program by its name, which has no colon.
        if runner in ("yarn", "bun") and ":" not in name:
            return None
    elif runner != "npm" and ":" in arguments[0]:
        name = arguments[0]
    else:
        return None
    if not _SCRIPT_NAME.fullmatch(name) or is_stand_in(name) or is_generic(name) or name in ("script", "target", "env"):
        return None
    return name


def _names_for(page: Page, runner: str, wanted: str) -> set[str]:
    """The scripts that the runner knows anywhere in the project, or none if that cannot be told.

    Those of the nearest files are enough if `wanted` is among them, which spares listing the project.
    """
    file_names = {"make": _MAKEFILES, "just": _JUSTFILES}.get(runner, ("package.json",))
    files = page.unit.files
    near = []
    for folder in page.unit.folders_above:
        near += [os.path.join(folder, name) for name in file_names if name in files.listing(folder)]
    names = _names_in(page, near)
    if not names or wanted in names:
        return names
    return _names_in(page, [*near, *(path for name in file_names for path in page.project_files(name))])


def _names_in(page: Page, paths: list[str]) -> set[str]:
    files = page.unit.files
    names: set[str] = set()
    for path in paths:
        if path.endswith(".json"):
            scripts = files.json_object(path).get("scripts")
            if isinstance(scripts, dict):
                names.update(scripts)
            continue
        text = files.text(path)
        if _MORE_TARGETS.search(text):
            return set()
        for targets in _TARGETS.findall(text):
            names.update(targets.split())
    return names


def _dead_paths(page: Page) -> Iterator[tuple[int, str]]:
    """The offset and the text of each path that is said to be in the project, and is not."""
    folders = [page.folder, *page.unit.folders_above]
    for match in _PATH.finditer(page.source.text, page.markdown.body):
        relative = match["path"].removeprefix("./")
        if relative.startswith("../") or page.find(relative, folders):
            continue
        top = page.find(relative.partition("/")[0], folders)
        offset = match.start("path")
        if top and _is_meant_to_exist(page, offset, relative) and not _may_be_elsewhere(page, top.path, relative):
            yield offset, relative


def _stale_path(page: Page, offset: int, relative: str, *, minor: bool = False) -> Finding:
    message = f"`{relative}` does not exist, so the agent is sent to a file that it will not find."
    namesake = _only_namesake(page, relative)
    help = f"Did you mean `{namesake}`?" if namesake else "Correct the path, or remove the mention."
    return STALE_PATH.at(page.source, offset, message, help, minor=minor)


def _has_moved(page: Page, relative: str) -> bool:
    """Whether the project's one file of this name keeps the path's top folder, or the folder that held it."""
    namesake = _only_namesake(page, relative)
    if not namesake or has_common_name(relative) or is_among_look_alikes(namesake, relative):
        return False
    written, real = relative.split("/")[:-1], namesake.split("/")[:-1]
    return written[:1] == real[:1] or written[-1:] == real[-1:]


def _is_meant_to_exist(page: Page, offset: int, relative: str) -> bool:
    if is_stand_in(relative) or is_generic(os.path.basename(relative)) or _BUILD_OUTPUT.search(relative):
        return False
    if relative.endswith("/SKILL.md") and is_generic(relative.split("/")[-2]):
        return False
    if relative in _FILES_OF_HOSTS or _WRITTEN_BY_A_PROGRAM.search(relative):
        return False
    if _is_in_another_repository(page, offset) or _is_in_project_of_plugins_user(page, relative):
        return False
    _, after = page.source.line_around(offset)
    is_text_of_a_link = after.startswith("`](", len(relative))
    return not is_text_of_a_link and not labels_a_fence(page.markdown, offset) and _is_asserted(page, offset, relative)


def _is_in_another_repository(page: Page, offset: int) -> bool:
    before, after = page.source.line_around(offset)
    if _OTHER_REPOSITORY.search(before.rpartition(". ")[2] + after.partition(". ")[0]):
        return True
    named = _OWNER_AND_REPOSITORY.search(before)
    return named is not None and not page.find(named["owner"], page.unit.folders_above)


def _is_in_project_of_plugins_user(page: Page, relative: str) -> bool:
    """A plugin's notes tell what it reads and writes for its user, and its own repository may be such a user too."""
    if not page.unit.is_in_plugin_below_top:
        return False
    is_in_plugin = page.find(relative.partition("/")[0], [page.folder, page.unit.pack.root])
    return not is_in_plugin and not page.project_files(os.path.basename(relative))


def _may_be_elsewhere(page: Page, top: str, relative: str) -> bool:
    """Whether the path starts from another folder, or is missing only from a fresh clone."""
    if page.is_somewhere_in_project(relative):
        return True
    path = os.path.join(os.path.dirname(top), relative)
    return page.unit.files.is_absent_by_design(path)


def _only_namesake(page: Page, relative: str) -> str | None:
    """The path from the project's top of its only file with this name."""
    namesakes = page.project_files(os.path.basename(relative))
    if len(namesakes) != 1:
        return None
    return path_from(page.unit.folders_above[-1], namesakes[0])
