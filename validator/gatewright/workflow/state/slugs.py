"""The short name that a run gets from its description."""

import re

_FILLERS = {"a", "an", "the", "their", "its", "let", "add", "please", "be", "is", "are", "can", "should"}
_CONNECTIVES = {
    *("to", "of", "for", "and", "as", "in", "into", "on"),
    *("with", "from", "against", "that", "so", "when", "by"),
}
_WORD = r"[^\W_]+"
_MAX_WORDS = 4
_MAX_LENGTH = 48


def slug_of(description: str) -> str:
    """Up to three words stay as they are. Of more, the first phrase is taken."""
    text = description[:200]
    if len(description.split()) <= 3:
        words = re.findall(_WORD, text.lower())
    else:
        words = _first_phrase(text)
    return "-".join(words)[:_MAX_LENGTH].strip("-")


def _first_phrase(text: str) -> list[str]:
    """For example, "mark options as secret so that they ..." gives mark, options and secret."""
    with_camel_case_split = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    without_possessives = re.sub(r"['\u2019]s\b", "", with_camel_case_split)
    words: list[str] = []
    for word in re.findall(_WORD, without_possessives.lower()):
        if word in _CONNECTIVES and len(words) > 2:
            break
        if word not in _FILLERS and word not in _CONNECTIVES:
            words.append(word)
    return words[:_MAX_WORDS]
