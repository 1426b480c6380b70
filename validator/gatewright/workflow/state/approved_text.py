"""What an approval is bound to: a document's text, less the edits that doing the work calls for."""

import os
import re
from collections.abc import Collection

from gatewright.git import git_paths
from gatewright.workflow.repository import Repository

_DONE_LINE = r"(?im)^[ \t]*[-*+] +\[[ x]\] +\W*done\W*$"
_TICKED_BOX = r"(?m)^([ \t]*(?:[-*+]|\d+[.)]) +)\[[xX]\]"
_CITATION_COMMENT = r"<!-- cited v1 (?:now|[\d,-]+ = [0-9a-f]+:[\d,-]+) -->"
_LINE_RANGES = r"L?\d+(?:(?: ?[-\u2013] ?L?|, ?)\d+)*"
_CITATION = (
    # As in "a.py:3-5", "a.py#L3" or "`a.py`, lines 3-5" ...
    rf"(?<![\w./@+-])(?P<path>[\w./@+-]+)(?::|#(?=L)|`\**,? ?\(?(?:at |on )?lines? )(?P<lines>{_LINE_RANGES})"
    # ... or the other way round, as in "lines 3-5 of `a.py`".
    rf"|\b[Ll]ines? (?P<lines_first>{_LINE_RANGES}) (?:of|in) `(?P<path_last>[\w./@+-]+)"
)


def cited_files(repository: Repository, folders: list[str], text: str) -> list[str]:
    """The names that have line numbers after them and are files. In `db.internal:443` the number is a decision."""
    names = {citation["path"] or citation["path_last"] for citation in re.finditer(_CITATION, text)}
    files = {name for name in names if any(os.path.isfile(os.path.join(folder, name)) for folder in folders)}
    # A citation may give only the end of a path.
    endings = tuple(f"/{name}" for name in names - files if "." in name)
    if endings:
        for tracked in git_paths(repository.top, "ls-files", "-z") or ():
            if f"/{tracked}".endswith(endings):
                files.update(ending[1:] for ending in endings if f"/{tracked}".endswith(ending))
    return sorted(files)


def without_cited_lines(text: str, cited: Collection[str]) -> str:
    """The work moves the lines that a document cites, and `check --fix` follows them."""

    def blank_out(citation: re.Match[str]) -> str:
        if (citation["path"] or citation["path_last"]) not in cited:
            return citation[0]
        start, end = citation.span("lines" if citation["path"] else "lines_first")
        return f"{citation.string[citation.start() : start]}N{citation.string[end : citation.end()]}"

    return re.sub(_CITATION, blank_out, re.sub(_CITATION_COMMENT, "", text))


def without_ticks(text: str) -> str:
    return re.sub(_TICKED_BOX, r"\1[ ]", re.sub(_DONE_LINE, "", text))


def without_spec_numbers(text: str, numbers: Collection[str]) -> str:
    """A spec is renumbered when another branch has taken its number. `numbers` are all that it has had."""
    any_number = "|".join(number.lstrip("0") for number in numbers)
    in_a_title = rf"(\bADR[- #]*|^# +)0*(?:{any_number})\b"
    in_a_file_name = rf"(?<![\w.-])0*(?:{any_number})(?=-[\w-]+\.md)"
    return re.sub(f"(?im){in_a_title}|{in_a_file_name}", r"\1N", text)


def without_section(text: str, title: str) -> str:
    """Remove the section of this title, or else a line such as `Status: Proposed`."""
    # The Markdown parser is slow to import, and most held calls find no difference before they come to this.
    from gatewright.text.markdown import Markdown
    from gatewright.text.sections import find_section, read_sections
    from gatewright.text.source import Source

    source = Source("", text.encode(errors="replace"))
    section = find_section(read_sections(Markdown(source)), title)
    if section:
        return source.text[: section.heading.start] + source.text[section.end :]
    return re.sub(rf"(?im)^\W*{re.escape(title)}[*_]*:.*", "", text, count=1)


def significant_lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]
