"""What an approval is bound to: a document's text, less the edits that doing the work calls for."""

import os
import re

_MAX_BYTES = 2_000_000
_TICK = r"(?im)^[ \t]*[-*+] +\[[ x]\] +\W*done\W*$"
_CITED_LINES = r"(\w\.(?!com|org|net|io\b|local)[A-Za-z]\w{0,9}(?::|#L|`,? ?\(?lines? ))\d+(?:(?:-L?|, ?)\d+)*"
_NOTES = r"(?ims)^(#+) [^\n]*implementation security notes[^\n]*$.*?(?=^(?!\1#)#+ |\Z)"
_STATUS = r"(?im)^(#+ +status\s+|\W*status\W*:\W*)\S.*"


def read_document(path: str) -> str | None:
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return file.read(_MAX_BYTES).decode("utf-8-sig", "replace")


def essence(text: str | None, *, is_finalising: bool = False) -> list[str]:
    """With `is_finalising`, an ADR's status and notes are left out too."""
    text = re.sub(r"<!-- cited v1 [^>]*-->", "", (text or "").replace("\r\n", "\n"))
    text = re.sub(_CITED_LINES, r"\1N", re.sub(_TICK, "", text)).replace("[x]", "[ ]").replace("[X]", "[ ]")
    if is_finalising:
        text = re.sub(_STATUS, r"\1", re.sub(_NOTES, "", text), count=1)
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def differences(approved: list[str], current: list[str], limit: int = 20) -> list[str]:
    from difflib import unified_diff

    lines = [line[:200] for line in list(unified_diff(approved, current, n=0, lineterm=""))[2:] if line[0] != "@"]
    return lines[:limit] + [f"and {len(lines) - limit} more lines"] * (len(lines) > limit)
