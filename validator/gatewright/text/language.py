"""Whether prose is English, which is the only language whose grammar the rules know."""

import re

# Words such as "a", "as", "in", "so" and "to" are left out, because other languages have them too.
_COMMON_ENGLISH_WORD = re.compile(
    r"\bI\b|(?i:\b(?:the|and|that|this|with|without|from|for|of|is|are|be|can|cannot|should|must|would|it|its|my|our"
    r"|their|they|we|you|wants?|needs?|gets?|when|which|each|every|not|only|users|people|able|as an?)\b)"
)
_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|\u201c[^\u201d]*\u201d")
_WORD = re.compile(r"[^\W\d_]+")
_FIRST_NON_LATIN_LETTER = "\u0370"
_FEW_WORDS = 5


def is_english(text: str) -> bool:
    """Whether at most a fifth of the letters are of another script, and a sixth of the words are common in English."""
    prose = _QUOTED.sub(" ", text)
    words = _WORD.findall(prose)
    letters = "".join(words)
    non_latin = [letter for letter in letters if letter >= _FIRST_NON_LATIN_LETTER]
    if 5 * len(non_latin) > len(letters):
        return False
    # A few words in plain ASCII count as English, for want of any sign that they are not.
    if len(words) <= _FEW_WORDS and letters.isascii():
        return True
    return 6 * len(_COMMON_ENGLISH_WORD.findall(prose)) >= len(words)
