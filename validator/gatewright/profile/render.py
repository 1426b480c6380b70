"""Writes a draft as YAML. It is built line by line because PyYAML cannot emit comments."""

import re
import sys
from collections import Counter
from collections.abc import Iterator

import yaml

from gatewright.profile.draft import Draft

_NEEDS_NO_QUOTES = re.compile(r"[.(]?[A-Za-z][A-Za-z0-9 _./=&()-]*(?<! )")


def render_project(draft: Draft) -> str:
    """The `project:` key alone, so that it can be added to a file that has other keys."""
    lines = [
        *_document_lines(draft),
        *_check_lines(draft),
        *_component_lines(draft),
        _comment("Manifests do not show trust boundaries or invariants. Run /project-profile to add them."),
    ]
    return "project:\n" + "".join(f"  {line}\n" for line in lines)


def _document_lines(draft: Draft) -> Iterator[str]:
    for key, value in draft.documents.items():
        if isinstance(value, str):
            yield f"{key}: {_scalar(value)}"
        else:
            yield f"{key}:"
            for item in value:
                yield f"  - {_scalar(item)}"


def _check_lines(draft: Draft) -> Iterator[str]:
    if draft.sources_by_check:
        yield "checks:"
    for check, source in draft.sources_by_check.items():
        yield f"  - {_scalar(check)}  {_comment(source)}"
    for source in draft.omissions:
        yield _comment(f"Left out, as it is not known only to report: {source}")


def _component_lines(draft: Draft) -> Iterator[str]:
    if draft.components:
        yield "components:"
    name_counts = Counter(path.name for path in draft.components)
    for path in sorted(draft.components):
        name = path.name
        if name_counts[name] > 1:
            name = str(path)
        yield f"  {_scalar(name)}: {_scalar(str(path))}"


def _scalar(text: str) -> str:
    """A string as YAML, with the least quoting that keeps its value."""
    # Words such as `no` and `null` look plain and load as something else.
    if _NEEDS_NO_QUOTES.fullmatch(text) and yaml.safe_load(text) == text:
        return text
    if text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return yaml.safe_dump(text, default_style='"', width=sys.maxsize).rstrip("\n")


def _comment(text: str) -> str:
    """A YAML comment. What cannot be printed is escaped, because a line break in a file's name would end it."""
    comment = "# "
    for character in text:
        if character.isprintable():
            comment += character
        else:
            comment += ascii(character).strip("'")
    return comment
