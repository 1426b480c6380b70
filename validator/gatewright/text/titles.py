"""Normal forms of a title, for telling whether two titles are the same."""

import html
import re
import unicodedata

from gatewright.text.patterns import lazy_pattern

OTHER_SPACE = "[\u00a0\u1680\u2000-\u200b\u202f\u205f\u2060\u3000\ufeff]"
"""A pattern for the spaces other than the plain one, such as the no-break space."""

_CODE_OR_SPACE = lazy_pattern(f"(?P<code>`[^`]*`)|{OTHER_SPACE}")
_ORNAMENT = lazy_pattern(rf"(?:{OTHER_SPACE}|[\s*_`.,:;!?'\"()\[\]\u2010-\u201f-])+")


def spaced(text: str) -> str:
    """The text with every kind of space made plain, except in code, where one may be part of a file's name."""
    if text.isascii():
        return text
    return _CODE_OR_SPACE.sub(lambda found: found["code"] or " ", text)


def folded(title: str) -> str:
    """The title in lower case, without differences that a reader cannot see: spacing, and how accents are encoded."""
    text = re.sub(OTHER_SPACE, " ", html.unescape(title)).replace("\u00ad", "")
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def wording(title: str) -> str:
    """The folded title without emphasis and punctuation. Symbols stay, as they tell "C++" from "C#"."""
    return _ORNAMENT.sub(" ", folded(title)).strip()
