"""The names of plans and tasks, each of which is safe as a part of a git ref and as the name of a folder."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from gatewright.text.titles import folded

_MAX_LENGTH = 48  # at four bytes a character, still far below a file system's limit
_WINDOWS_DEVICE = r"(?i)con|prn|aux|nul|com\d|lpt\d"


def safe_name(text: str, fallback: str) -> str:
    """The text's words in any alphabet, with hyphens between them."""
    normal = unicodedata.normalize("NFC", text)
    words = "".join(character if _is_part_of_a_word(character) else " " for character in normal).split()
    name = "-".join(words)
    if re.fullmatch(_WINDOWS_DEVICE, name):
        return f"{name}-{fallback}"
    return name or fallback


def free_name(stem: str, taken: Collection[str]) -> str:
    """Letter case tells no two names apart, as some disks ignore it."""
    in_lower_case = {name.lower() for name in taken}
    name = stem
    number = 1
    while name.lower() in in_lower_case:
        number += 1
        name = f"{stem}-{number}"
    return name


def task_slugs(titles: list[str]) -> list[str]:
    """Titles that would share a slug each get a hash of their own, so that their order decides nothing."""
    stems = [_shortened(safe_name(re.sub("['\u2019]", "", folded(title)), "task")) for title in titles]
    uses = Counter(stems)
    slugs: list[str] = []
    for title, stem in zip(titles, stems, strict=True):
        slug = stem
        if uses[stem] > 1:
            slug += f"-{digest(folded(title))[:6]}"
        if slug in slugs:  # the very same title twice, which `check` reports
            slug = free_name(slug, slugs)
        slugs.append(slug)
    return slugs


def digest(text: str) -> str:
    """It is the same however the text is wrapped, and whatever its line ends are."""
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:12]


def _is_part_of_a_word(character: str) -> bool:
    # In Hindi or Thai, a vowel is a mark and no letter.
    return character.isalnum() or character == "_" or unicodedata.category(character) in ("Mn", "Mc")


def _shortened(name: str) -> str:
    if len(name) <= _MAX_LENGTH:
        return name
    whole_words = name[: _MAX_LENGTH + 1].rpartition("-")[0]
    return whole_words or name[:_MAX_LENGTH]
