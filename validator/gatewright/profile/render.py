"""Writes a draft as YAML. It is built line by line because PyYAML cannot emit comments."""

import re
import sys
from collections import Counter

import yaml

from gatewright.profile.draft import Draft

_PLAIN = re.compile(r"[.(]?[A-Za-z][A-Za-z0-9 _./=&()-]*(?<! )")


def render_project(draft: Draft) -> str:
    """The `project:` key alone, so that it can be added to a file that has other keys."""
    lines: list[str] = []
    for key, value in draft.documents.items():
        if isinstance(value, str):
            lines.append(f"{key}: {_scalar(value)}")
        else:
            lines += [f"{key}:", *(f"  - {_scalar(item)}" for item in value)]
    if draft.sources_by_check:
        lines.append("checks:")
        lines += [f"  - {_scalar(check)}  {_comment(source)}" for check, source in draft.sources_by_check.items()]
    lines += [_comment(f"Left out, as it is not known only to report: {source}") for source in draft.omissions]
    if draft.components:
        lines.append("components:")
        uses = Counter(path.name for path in draft.components)
        for path in sorted(draft.components):
            name = path.name if uses[path.name] == 1 else str(path)
            lines.append(f"  {_scalar(name)}: {_scalar(str(path))}")
    lines.append(_comment("Manifests do not show trust boundaries or invariants. Run /project-profile to add them."))
    return "project:\n" + "".join(f"  {line}\n" for line in lines)


def _scalar(text: str) -> str:
    # Words such as `no` and `null` look plain and load as something else.
    if _PLAIN.fullmatch(text) and yaml.safe_load(text) == text:
        return text
    if text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return yaml.safe_dump(text, default_style='"', width=sys.maxsize).rstrip("\n")


def _comment(text: str) -> str:
    """A line break in a file's name would end the comment."""
    return "# " + "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
