"""Files that a skill or a command attaches with `@`."""

import os
from collections.abc import Iterator

from gatewright.lint.moved import has_common_name
from gatewright.lint.page import EXAMPLE_GUIDE, Page
from gatewright.lint.rules.bundled import FILE_PATH
from gatewright.lint.sniffing import is_manual
from gatewright.report.examples import skill_saying
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.source import Edit

NOT_ATTACHED = Rule(
    "file-not-attached",
    "error",
    "`@file` is looked up in the working directory, not beside the skill. Claude Code then attaches nothing. "
    "A pointer to further reading, as in `see @file` or in an index of files, is left alone. In a long file, "
    "an order to read it and a sample in a fence are minor.",
    bad=skill_saying("Follow @references/guide.md closely.") | EXAMPLE_GUIDE,
    good=skill_saying("Follow @${CLAUDE_SKILL_DIR}/references/guide.md, and keep @property as it is.") | EXAMPLE_GUIDE,
)

_ATTACHMENT = lazy_pattern(rf"@(?<!\S@)({FILE_PATH})")
_POINTER_BEFORE = lazy_pattern(r"(?i)\b(?:see(?: also)?|refer to|(?:details|more|examples?) (?:are |is )?in)\W*$")
# A table's row, a heading, or a list's item that goes on to describe the file.
_ENTRY_OF_AN_INDEX = lazy_pattern(r"\s*(?:\||#+ @|[-*+] @\S+ +[-\u2013\u2014(])")
_COMMAND_BEFORE = lazy_pattern(r"(?:^|[\s`])/[a-z][\w:-]* ")
_MOST_ATTACHMENTS = 5
_USUAL_DOCUMENTS = ("README.md", "CLAUDE.md", "CHANGELOG.md")


def check(page: Page) -> Iterator[Finding]:
    unit = page.unit
    if not page.is_main or unit.kind == "agent" or not unit.is_for_claude:
        return
    first = page.source.text.find("@", page.markdown.body)
    if first < 0:
        return
    matches = [match for match in _ATTACHMENT.finditer(page.source.text, first) if page.find(match[1], [unit.folder])]
    if len({match[1] for match in matches}) > _MOST_ATTACHMENTS:
        return  # `@` is the author's mark for a file to read when it is needed
    for match in matches:
        relative = match[1]
        if not _is_meant_to_be_attached(page, match.start(), relative):
            continue
        if unit.pack.project and page.find(relative, [unit.pack.project]):
            continue

        message = f"Claude Code looks for `{relative}` in the working directory, so this file is not attached."
        edits = []
        if unit.kind == "skill":
            meant = f"${{CLAUDE_SKILL_DIR}}/{relative.removeprefix('./')}"
            help = f"Write `@{meant}`."
            if _is_certain_attachment(page, match.start(), relative):
                edits.append(Edit(*match.span(1), meant))
        else:
            help = "Give its path from the project's root."
        before, _ = page.source.line_around(match.start())
        # A model that is told to read the file will probably look for it beside the skill.
        is_to_be_read = unit.kind == "skill" and before.lower().endswith("read ")
        is_to_be_run = relative.endswith((".sh", ".py", ".js"))
        doubtful = "claude-code" not in unit.hosts or is_to_be_read or is_to_be_run
        is_a_sample = page.markdown.fence_at(match.start()) is not None
        minor = (is_to_be_read or is_a_sample) and is_manual(page.source.text)
        yield NOT_ATTACHED.at(page.source, match.start(), message, help, doubtful=doubtful, minor=minor, edits=edits)


def _is_meant_to_be_attached(page: Page, offset: int, relative: str) -> bool:
    """Whether the author means the file beside this one, and means the model to have its text."""
    before, after = page.source.line_around(offset)
    if _COMMAND_BEFORE.search(before):
        return False  # an example of what a person types, with a file of their own
    if page.unit.kind == "command" and os.path.basename(relative) in _USUAL_DOCUMENTS:
        return False
    # A model that is pointed to further reading finds it beside the skill.
    return not _POINTER_BEFORE.search(before) and not _ENTRY_OF_AN_INDEX.match(before + after)


def _is_certain_attachment(page: Page, offset: int, relative: str) -> bool:
    """Whether the skill's own document is meant, and every host that reads the skill would expand the variable."""
    if page.unit.hosts != ("claude-code",) or page.markdown.context(offset) != "prose":
        return False
    return relative.endswith(".md") and ".." not in relative and not has_common_name(relative)
