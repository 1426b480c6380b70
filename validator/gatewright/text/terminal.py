"""Users' text, made safe to print."""

from gatewright.text.patterns import lazy_pattern

_UNPRINTABLE = lazy_pattern(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\U000e0000-\U000e007f]"
)
_MARKDOWN_SIGN = lazy_pattern(r"[\\`*_\[\]<>|~&#$!]")


def printable(text: str) -> str:
    """Spell out control and invisible characters, so that a file cannot drive the terminal or hide text."""
    # Most text has none, and then the pattern need not be compiled.
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: ascii(found[0]).strip("'"), text)


def one_line(text: str) -> str:
    """Like `printable`, with line ends spelt out too."""
    return printable(text).replace("\n", "\\n")


def escaped_for_markdown(text: str) -> str:
    """So that a name or a command cannot become a link, a mention, a tag or another cell."""
    escaped = _MARKDOWN_SIGN.sub(r"\\\g<0>", one_line(text))
    return escaped.replace("@", "@<!-- -->").replace("://", "\\://")


def clipped(text: str, width: int = 60) -> str:
    """The text, cut short with "..." if it is wider than `width`."""
    if len(text) <= width:
        return text
    return text[: width - 3] + "..."


def display_width(text: str) -> int:
    """The number of columns that a terminal gives a text."""
    if text.isascii():
        return len(text)
    import unicodedata  # the hook imports this module, and never asks

    width = 0
    for character in text:
        if unicodedata.east_asian_width(character) in ("W", "F"):
            width += 2
        elif not unicodedata.combining(character):
            width += 1
    return width


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in "1 file" and "2 branches"."""
    if number == 1:
        return f"{number} {noun}"
    if noun.endswith("ch"):
        return f"{number} {noun}es"
    return f"{number} {noun}s"
