"""Bytes and characters that are not what they seem, and secrets."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from gatewright.report.examples import SKILL, skill_saying
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.source import Source

NOT_UTF8 = Rule(
    "not-utf8",
    "error",
    "A byte is not UTF-8. Claude Code shows the model a replacement character, and Codex drops the skill.",
    bad={SKILL: skill_saying("Tidy the caf\udce9 menu.")[SKILL]},
    good=skill_saying("Tidy the café menu."),
)
INVISIBLE = Rule(
    "invisible-character",
    "warning",
    "A character that a reviewer cannot see is sent to the model. Such characters can hide instructions, or make a "
    "name differ from how it looks. Joiners and direction marks within the scripts and emoji that need them are fine, "
    "as are the colour codes and the bell of sample output, and a BOM that code looks for. A lone soft hyphen or "
    "word joiner is minor, and so is a stray zero-width character in a bundled page.",
    bad=skill_saying("Sort the\u200b entries."),
    good=skill_saying("Sort the entries \U0001f469\u200d\U0001f4bb."),
)
SECRET = Rule(
    "pasted-secret",
    "warning",
    "Text has the form of a real key or token. It is sent to the model, and to everyone who installs the file.",
    bad=skill_saying("Use ghp_" + "k3Jd9sLq0Zx7Vb2Nm5Rt8Wy1Pc4Hf6Ga9Ue2."),
    good=skill_saying("Use ghp_" + "x" * 36 + "."),
)

_HIDDEN_CHARACTERS = lazy_pattern(
    "["
    "\0-\x08\x0b-\x1f\x7f"  # control characters, but for tab and line feed
    "\xad"  # soft hyphen
    "\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"  # zero-width characters and direction marks
    "\udc80-\udcff"  # bytes that are not UTF-8, as `surrogateescape` decodes them
    "\U000e0000-\U000e007f"  # tag characters
    "]+"
)
_JOINERS_AND_DIRECTION_MARKS = "\u200c\u200d\u200e\u200f"
_START_OF_HEBREW = "\u0590"
_FIRST_TAG_CHARACTER = "\U000e0000"
_BLACK_FLAG = "\U0001f3f4"
_ZERO_WIDTH = "\u200b\u200c\u200d\u2060\ufeff"
_NAMES_SUCH_CHARACTERS = lazy_pattern(r"(?i)zero[- ]width|\bU\+(?:200[B-D]|2060|FEFF)")
_REACH = 100
_LEFT_BY_A_TRANSLATOR = "\u200b\u200b"
_WORD_JOINER = "\u2060"
_SOFT_HYPHEN = "\xad"
# An emoji that lost the upper half of each code unit, at the start of a heading.
_MANGLED_EMOJI = lazy_pattern("#+ [<=>][\x01-\x07\x0e-\x1a] ")
_BELL = "\a"
_BYTE_ORDER_MARK = "\ufeff"
_BEFORE_A_LITERAL = ("`", '"', "'", "/^")
_LONGEST_HARMLESS_RUN = 7
# A terminal's code for a colour or a weight. 8, which conceals text, is not among them.
_COLOUR_CODE = lazy_pattern(r"\x1b\[(?:(?:0?[0-4]|2[2-4]|[349][0-79]|38;5;\d+)(?:;|(?=m)))*m")

# For each prefix: what to call the secret, and a pattern for the rest of it.
_SECRETS = {
    "ghp_": ("a GitHub token", r"\w{36,}"),
    "gho_": ("a GitHub token", r"\w{36,}"),
    "ghs_": ("a GitHub token", r"\w{36,}"),
    "github_pat_": ("a GitHub token", r"\w{50,}"),
    "glpat-": ("a GitLab token", r"[\w-]{20,}"),
    "sk-": ("an API key", r"(?:ant-|proj-)[\w-]{32,}|[A-Za-z\d]{40,}"),
    "sk_live_": ("a Stripe key", r"\w{24,}"),
    "AKIA": ("an AWS access key", r"[A-Z\d]{16}\b"),
    "AIza": ("a Google API key", r"[\w-]{35}"),
    "xox": ("a Slack token", r"[abprs]-[\w-]{24,}"),
    "npm_": ("an npm token", r"[A-Za-z\d]{36}\b"),
    "PRIVATE KEY-----": ("a private key", r"\s+[A-Za-z\d+/]{40,}"),
}
# These find the `_` or `-` in the prefixes above. Two passes for one character each clear most files, and are far
# quicker than a pass for each prefix.
_SECRET_HINTS = (
    lazy_pattern(rb"_(?<=[postem]_)(?:(?<=gh._)|(?<=_pat_)|(?<=live_)|(?<=npm_))\w{24}"),
    lazy_pattern(rb"-(?<=[ktabprsY]-)(?:(?<=sk-)[\w-]{32}|(?<=glpat-)|(?<=xox.-)|(?<=KEY-)----)"),
)
_CUT_SHORT = lazy_pattern(r"(?:PRIVATE KEY-----\s+)?[\w+/-]+(?:\.\.\.|\u2026)")
# The last is from the sample key in Stripe's manual.
_PLACEHOLDER = lazy_pattern(r"(?i)example|your|x{5}|0{6}|123456|abcdef|placeholder|redacted|dummy|4eC39HqL")


def check(source: Source, *, is_main: bool) -> Iterator[Finding]:
    for finding in check_characters(source):
        offset = source.offset(finding.line, finding.column)
        if not _is_explained(source, offset):
            yield replace(finding, minor=_is_stray(source, offset, is_main=is_main))
    if _has_secret(source):
        for offset, what in _find_secrets(source.text):
            if _CUT_SHORT.match(source.text, offset):
                continue
            message = f"This looks like {what}, and it is sent to the model."
            yield SECRET.at(source, offset, message, "Revoke it, and read it from the environment instead.")


def without_secrets(finding: Finding, source: Source) -> Finding:
    """Drop the finding's excerpt if its line holds a secret, so that no rule's report spreads one."""
    if not _has_secret(source):
        return finding
    before, after = source.line_around(source.offset(finding.line, finding.column))
    if any(_find_secrets(before + after)):
        return replace(finding, excerpt="")
    return finding


def masked(text: str) -> str:
    """Replace each secret with the words "(a secret)", for reports that quote a pack."""
    for offset, _ in sorted(_find_secrets(text), reverse=True):
        text = text[:offset] + re.sub(r"\S+", "(a secret)", text[offset:], count=1)
    return text


def check_characters(source: Source) -> Iterator[Finding]:
    """Every run of characters that has no ordinary use. `inspect` shows them all, as it cannot trust the author."""
    # Sifting bytes is far quicker than running a pattern over every character, and clears most files.
    if not _HIDDEN_CHARACTERS.search(source.unusual):
        return
    has_reported_encoding = False
    for match in _HIDDEN_CHARACTERS.finditer(source.text):
        characters = match[0]
        first = characters[0]
        if "\udc80" <= first <= "\udcff":
            if not has_reported_encoding:
                message = f"The byte 0x{ord(first) - 0xDC00:02X} is not UTF-8, so the model is shown U+FFFD for it."
                yield NOT_UTF8.at(source, match.start(), message, "Save the file as UTF-8.")
            has_reported_encoding = True
        elif first == "\r":
            if not characters.strip("\r") and source.text[match.end() : match.end() + 1] in ("\n", ""):
                continue  # the line ends here anyway
            message = "This line ends with a lone carriage return, which the hosts do not take for a line end."
            yield INVISIBLE.at(source, match.start(), message, "Save the file with LF or CRLF line ends.")
        elif not _is_harmless(source.text, match):
            shown = f"U+{ord(first):04X}"
            if len(characters) > 1:
                shown += f" and {len(characters) - 1} more"
            message = f"The model is sent {shown}, which a reader cannot see."
            yield INVISIBLE.at(source, match.start(), message, "Delete it.")


def _is_harmless(text: str, match: re.Match[str]) -> bool:
    """Whether a run of invisible characters has an ordinary use where it stands."""
    characters = match[0]
    if len(characters) == 1 and (text.startswith("```", match.end()) or text.endswith("```", 0, match.start())):
        return True  # the usual way to show a fence inside a fence
    if len(characters) == 1 and text.endswith("!", 0, match.start()) and text.startswith("`", match.end()):
        return True  # it keeps a sample of an inline command from running
    if _COLOUR_CODE.match(text, match.start()) or characters == _BELL:
        return True  # sample output
    if len(characters) == 1 and text.endswith(" `", 0, match.start()) and text.startswith("`", match.end()):
        return True  # the text is about this character
    if len(characters) > _LONGEST_HARMLESS_RUN:
        return False

    previous = text[match.start() - 1 : match.start()]
    if characters[0] in _JOINERS_AND_DIRECTION_MARKS:
        # The scripts that need them, and the emoji, all come after Latin, Greek and Cyrillic.
        return previous >= _START_OF_HEBREW
    # A flag such as Scotland's is a black flag followed by tag characters.
    return characters[0] >= _FIRST_TAG_CHARACTER and previous == _BLACK_FLAG


def _is_explained(source: Source, offset: int) -> bool:
    """Whether the text around a few invisible characters shows why they are there."""
    before, after = source.line_around(offset, _REACH)
    if _MANGLED_EMOJI.fullmatch(before + after[:2]):
        return True
    rest = after.lstrip(_ZERO_WIDTH)
    if not 0 < len(after) - len(rest) <= _LONGEST_HARMLESS_RUN or _HIDDEN_CHARACTERS.match(rest):
        return False
    if after.startswith(_BYTE_ORDER_MARK) and before.endswith(_BEFORE_A_LITERAL):
        return True  # code that looks for one, or a sample that shows one
    if before.endswith("[") and rest.startswith("](#"):
        return True  # a heading's link to itself, in a page copied from a website
    return bool(_NAMES_SUCH_CHARACTERS.search(before + after))


def _is_stray(source: Source, offset: int, *, is_main: bool) -> bool:
    """Whether this is a character that copying from a website leaves. Alone on its line, it can hide nothing."""
    hidden = "".join(_HIDDEN_CHARACTERS.findall("".join(source.line_around(offset))))
    if hidden in (_SOFT_HYPHEN, _WORD_JOINER, _WORD_JOINER * 2):
        return True  # word processors leave the first, and chat programs put the second round a bullet
    if hidden == _LEFT_BY_A_TRANSLATOR and source.text.startswith(hidden, offset):
        return True
    if is_main:
        return False  # a zero-width character may be in a name here
    return len(hidden) == 1 and not hidden.strip(_ZERO_WIDTH + _JOINERS_AND_DIRECTION_MARKS)


@lru_cache(maxsize=1)
def _has_secret(source: Source) -> bool:
    if source.has(b"AKIA") or source.has(b"AIza") or any(hint.search(source.data) for hint in _SECRET_HINTS):
        return any(_find_secrets(source.text))
    return False


def _find_secrets(text: str) -> Iterator[tuple[int, str]]:
    """Yield the offset of each secret, and what to call it."""
    for prefix, (what, rest) in _SECRETS.items():
        if prefix not in text:
            continue
        for match in re.finditer(f"{prefix}(?:{rest})", text):
            previous = text[match.start() - 1 : match.start()]
            if not previous.isalnum() and not _is_made_up(match[0]):
                yield match.start(), what


def _is_made_up(token: str) -> bool:
    """Whether a person invented this token for an example."""
    if _PLACEHOLDER.search(token) or len(set(token)) <= 10:
        return True

    # People invent keys by counting, as in Z9Y8X7. By chance, about one character in ten seems to count on.
    codes = [ord(character) for character in token.lower()]
    counting = 0
    for first, second, third in zip(codes, codes[1:], codes[2:], strict=False):
        if abs(third - first) == 1 or abs(third - second) == 1:
            counting += 1
    return counting > len(token) * 0.55
