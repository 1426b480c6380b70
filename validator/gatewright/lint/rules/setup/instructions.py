"""CLAUDE.md, AGENTS.md and rules: what they import, and how much of them is read."""

import os
import re
from collections.abc import Iterator

from gatewright.hosts import codex
from gatewright.hosts.claude import known
from gatewright.hosts.claude.imports import Import, imports
from gatewright.lint.page import Page
from gatewright.lint.rules.attachments import NOT_ATTACHED
from gatewright.lint.unit import Unit
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.stand_ins import is_stand_in

BROKEN_IMPORT = Rule(
    "broken-import",
    "error",
    "An `@path` in an instruction file or a rule leads nowhere, so nothing is imported. It is looked up from the "
    "file that holds it. Packages, decorators and files that git ignores are left alone.",
    bad={"CLAUDE.md": "Follow @docs/style.md.\n"},
    good={"CLAUDE.md": "Follow @docs/style.md, and use @types/node.\n", "docs/style.md": "Be brief.\n"},
)
TOO_LONG = Rule(
    "instructions-too-long",
    "error",
    f"Codex reads {codex.INSTRUCTION_BYTES:,} bytes of AGENTS.md, counting those in the folders above, and loses the "
    f"rest: a warning unless Codex is selected. Claude Code warns from {known.INSTRUCTIONS_LIMIT:,} characters.",
    bad={"AGENTS.md": "Keep each commit small.\n" * 1400},
    good={"CLAUDE.md": "Keep each commit small.\n" * 1400},
    is_about_size=True,
)

_PROSE_FILE = lazy_pattern(r".*\w\.(?:md|mdc|mdx|markdown|txt|rst)")
_CODE_FILE = lazy_pattern(
    r".*\w\.(?:json|ya?ml|toml|[cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|cs|php|sh|sql|css|html|xml)"
)


def check_size(unit: Unit) -> Iterator[Finding]:
    name = os.path.basename(unit.place.path)
    if name.startswith("AGENTS"):
        yield from _check_size_for_codex(unit)
    elif name.startswith("CLAUDE"):
        yield from _check_size_for_claude(unit)


def _check_size_for_claude(unit: Unit) -> Iterator[Finding]:
    size = len(unit.source.text)
    if size > known.INSTRUCTIONS_LIMIT:
        message = f"Claude Code sends all {size:,} characters with every request, and warns at each start."
        help = "Move the detail into skills, or into rules with `paths`."
        yield TOO_LONG.at(unit.source, known.INSTRUCTIONS_LIMIT, message, help, doubtful=True)


def _check_size_for_codex(unit: Unit) -> Iterator[Finding]:
    codex_config = os.path.join(unit.folders_above[-1], ".codex", "config.toml")
    if "project_doc_max_bytes" in unit.files.text(codex_config):
        return  # the project sets a limit of its own

    is_hidden = any(os.path.basename(folder).startswith(".") for folder in unit.folders_above[:-1])
    if unit.is_in_plugin_below_top or is_hidden:
        return  # Codex reads the file only if it is started in that folder

    room = codex.INSTRUCTION_BYTES
    for folder in unit.folders_above[1:]:
        room -= len(unit.files.head(os.path.join(folder, "AGENTS.md"), codex.INSTRUCTION_BYTES))

    source = unit.source
    if 0 < room < len(source.data.rstrip()):
        line = source.data.count(b"\n", 0, room) + 1
        message = f"Codex stops reading here, and loses the last {len(source.data) - room:,} bytes."
        help = "Move the detail into files that this one links to."
        yield TOO_LONG.at(source, source.offset(line), message, help, doubtful="codex" not in unit.hosts)


def check_imports(page: Page) -> Iterator[Finding]:
    if "@" not in page.source.text or page.is_template_or_example:
        return
    for mention in imports(page.markdown):
        if mention.path.startswith("~") or is_stand_in(mention.path):
            continue
        found = None
        if not mention.path.startswith("/"):
            found = page.find(mention.path, [page.folder])
        if not found:
            yield from _check_missing_import(page, mention)
            continue
        path, spelt = found
        if not page.unit.files.is_folder(path):
            yield from _check_existing_import(page, mention, path, spelt)


def _check_existing_import(page: Page, mention: Import, path: str, spelt: str) -> Iterator[Finding]:
    """Check an `@path` whose file is at `path`. `spelt` has the letter case that it has on disk."""
    if not mention.is_read:
        if _PROSE_FILE.fullmatch(mention.path) and not _is_imported_elsewhere(page, mention):
            message = f"Claude Code does not import `{mention.path}`: the `@` must begin a line or follow a space."
            yield NOT_ATTACHED.at(page.source, mention.offset, message, "Put a space before it.", doubtful=True)
    elif spelt != mention.path:
        if "." in mention.path:
            yield page.wrong_case(mention.offset, mention.path, spelt)
    elif page.hops < known.IMPORT_HOPS:
        if path.endswith(".md") and not page.layout.place(path):
            page.leads_to.append(path)
    elif path not in page.chain:
        message = f"Claude Code follows {known.IMPORT_HOPS} imports in a row, so it does not reach `{mention.path}`."
        yield BROKEN_IMPORT.at(page.source, mention.offset, message, "Import it from a file nearer the first.")


def _is_imported_elsewhere(page: Page, mention: Import) -> bool:
    return bool(re.search(rf"(?:^|\s)@{re.escape(mention.path)}", page.source.text))


def _check_missing_import(page: Page, mention: Import) -> Iterator[Finding]:
    relative = mention.path.lstrip("/")
    is_prose = bool(_PROSE_FILE.fullmatch(relative))
    if not mention.is_read or not (is_prose or _CODE_FILE.fullmatch(relative)):
        return
    is_absolute = mention.path.startswith("/")
    if is_absolute and not is_prose:
        return  # `@/lib/db.ts` is an alias

    folders = page.unit.folders_above
    found_above = page.find(relative, folders)
    if found_above:
        yield _import_from_wrong_folder(page, mention, found_above.path)
        return
    if is_absolute:
        return

    # `@vercel/next.js` is a package.
    first_part = relative.partition("/")[0]
    is_path = is_prose or relative.startswith(".") or page.find(first_part, folders)
    if is_path and not page.is_outside_clone(relative):
        message = f"`{mention.path}` does not exist, so nothing is imported."
        yield BROKEN_IMPORT.at(page.source, mention.offset, message, "Correct the path, or remove the import.")


def _import_from_wrong_folder(page: Page, mention: Import, path: str) -> Finding:
    where = "beside this file"
    if mention.path.startswith("/"):
        where = "from the disk's root"
    message = f"Claude Code looks for `{mention.path}` {where}, so nothing is imported."
    meant = os.path.relpath(path, page.folder).replace(os.sep, "/")
    # A file of code is as often a pointer for the reader, who will find it.
    is_a_pointer = not _PROSE_FILE.fullmatch(meant)
    loads_anyway = os.path.join(".claude", "rules", "") in path
    minor = is_a_pointer or loads_anyway
    return BROKEN_IMPORT.at(page.source, mention.offset, message, f"Write `@{meant}`.", minor=minor)
