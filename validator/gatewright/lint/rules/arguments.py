"""`$1` and its like: where Claude Code replaces one by accident, and where the author counts from 1."""

import re
from collections.abc import Iterator

from gatewright.hosts.claude.body import positional_placeholders
from gatewright.lint.sniffing import is_manual
from gatewright.lint.unit import Unit
from gatewright.report.examples import skill_saying, skill_with
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.source import Edit

BY_ACCIDENT = Rule(
    "argument-replaced-by-accident",
    "error",
    "A price, or a `$1` meant for a shell, awk or SQL, is replaced by a word of the arguments. Code fences do not "
    "protect it. It is an error in a sentence or a shell command of a file that asks for enough arguments, and a "
    "warning in a short file that asks for none. It is minor where more words are needed than are asked for, in a "
    "sample in another language, and in a long file that shows no need of that word. A script's usage message is "
    "left alone.",
    bad=skill_saying("The fee is $1 per run for $ARGUMENTS."),
    good=skill_saying("The fee is $1.50, or \\$1 for members. Sum it with `awk '{print $1}'`."),
)
OFF_BY_ONE = Rule(
    "argument-off-by-one",
    "error",
    "Arguments count from `$0`, so `$1` is the second. In a file that uses `$ARGUMENTS`, a `$1` that is only in "
    "code is left alone.",
    bad=skill_with('argument-hint: "[from] [to]"', "Compare $1 with $2."),
    good=skill_with('argument-hint: "[from] [to]"', "Compare $0 with $1."),
)

# People seldom type more than six words of arguments, or more than three where none are asked for.
_UNREACHED_INDEX = 6
_RARE_INDEX = 3

_FIRST_ARGUMENT = lazy_pattern(r"\$0\b(?!\.\d)")
_SPEAKS_OF_ARGUMENTS = lazy_pattern(r"(?i)\b(?:first\b|second\b|argument)")

# `[file]`, `<id>` or `--all`. An option in brackets may have a value, and so counts for each of its words.
_SLOT_IN_A_HINT = lazy_pattern(r"\[[^-\]][^\]]*\]|<[^>]*>|[^\s\"']+")
# The end of `[--all | --new]`, which asks for one word.
_OTHER_CHOICE = lazy_pattern(r" \| --[\w-]+")
_FREE_TEXT = lazy_pattern(r"(?i)descri|prompt|text|message|quer|question|task(?!.?id)|request|topic|idea|note|\.\.\.")

# These match the text before a `$1`, or after it, on its line.
_PRICE_BEFORE = lazy_pattern(
    r"(?i)(?:(?<![\w-])(?:costs?|fees?|price[ds]?|pricing|pay|paid|spend|budget|free|under|over|only|worth"
    r"|saves?|charges?|usd|every)\b[^$`]{0,20}|[~<>+\u2248])$"
)
_PRICE_AFTER = lazy_pattern(
    r"(?i)\s*(?:per\b|each\b|a (?:day|month|year)|/ ?(?:mo|month|year|day|hour|hr|user)\b"
    r"|[-\u2013]\$?\d|-(?:first|a|per|off)\b|\+|million|billion)"
)
# "Agent name: $1"
_LABELLED_ARGUMENT = lazy_pattern(r"(?i)[\w *-]*(?:name|description|path|file|target|prompt|branch|url)\W*: \$\d\s*")
_SUM_OF_MONEY = lazy_pattern(r"\$\d[.,]?\d")
_OPEN_AWK_PROGRAM = lazy_pattern(r"awk [^|]*'[^']*$")
_CODE_BEFORE = lazy_pattern(
    r"(?i)\b(?:g?awk|sed|perl|select|where|values|rewrite|replace\w*|basename|dirname|usage|local)\b"
    r"|\b(?:rg|jq|xargs) [^|]*'$"  # rg -r '$1'
    r"|sh -c '[^']*$"  # find -exec sh -c 'wc "$1"'
    r"|\bset \w+ = "  # SET name = $1
    r"|\w (?:[<>]=?|<>|!=) $"  # age > $1
)
_NAMES_SQL = lazy_pattern(r"(?i)sql|postgres")
_SHELL_PARAMETER_BEFORE = lazy_pattern(
    r"""^\s*\w+=["']?$"""  # name="$1"
    r'|\bcase "?$'  # case "$1"
    r'|\[\[? (?:-\w )?"?$'  # [ -z "$1" ]
)

_CLASS_NAME_BEFORE = lazy_pattern(r"\b[A-Z][a-z]\w*$")
_USAGE_BEFORE = lazy_pattern(r"(?i)\busage:? (?:\$\(basename \W?)?$")
# "- `$1`: the name" and "Name: `$1`"
_DEFINITION_BEFORE = lazy_pattern(r"^[\W\d]*`$|[:=(][ *]*`$")

# A shebang, a function, or a loop over a script's own arguments.
_HAS_OWN_ARGUMENTS = lazy_pattern(r"(?m)#!/|\(\) *\{|\$#|^[ \t]*shift\b")
# In a fence of any other language, `$1` is that language's own.
_SHELL_LANGUAGES = ("sh", "bash", "shell", "zsh", "console", "!")
_PROMPT_LANGUAGES = (*_SHELL_LANGUAGES, "", "text", "markdown", "md")


def check(unit: Unit) -> Iterator[Finding]:
    if unit.kind == "agent" or "$" not in unit.source.text:
        return
    placeholders = list(positional_placeholders(unit.source.text, unit.claude.body_start))
    if not placeholders:
        return

    accidents = [match for match in placeholders if _is_accident(unit, match)]
    lines_with_accidents = {_line_of(unit, match) for match in accidents}
    reachable = [match for match in placeholders if int(match["index"]) < _UNREACHED_INDEX]
    intended = [match for match in reachable if _line_of(unit, match) not in lines_with_accidents]
    if _takes_arguments(unit):
        # A `$1` that is an argument in one place is likely to be one in code too.
        arguments = {match[0] for match in intended}
        accidents = [match for match in accidents if match[0] not in arguments or _is_certain_accident(unit, match)]

    accidents = [match for match in accidents if not _is_only_a_name(unit, match)]

    yield from _report_accidents(unit, accidents)
    if intended:
        yield from _check_numbering(unit, intended)


def _line_of(unit: Unit, match: re.Match[str]) -> int:
    line, _ = unit.source.position(match.start())
    return line


def _takes_arguments(unit: Unit) -> bool:
    fields = unit.claude.fields
    return "argument-hint" in fields or "arguments" in fields or unit.kind == "command"


def _expects_arguments(unit: Unit) -> bool:
    fields = unit.claude.fields
    return "argument-hint" in fields or "arguments" in fields or "$ARGUMENTS" in unit.source.text


def _is_minor(unit: Unit, match: re.Match[str]) -> bool:
    """Whether ordinary use leaves this placeholder as it is, or alters only a sample."""
    index = int(match["index"])
    if index >= _UNREACHED_INDEX or not unit.claude.person_may_call:
        return True
    if not _expects_arguments(unit):
        # Nobody is invited to type any, but the model often passes some words.
        return is_manual(unit.source.text)
    if _is_past_the_hint(unit, index):
        return True
    if index > 0 and not unit.entry("argument-hint") and is_manual(unit.source.text):
        return True  # nothing shows that a second word is ever given
    fence = unit.markdown.fence_at(match.start())
    if fence and fence.language not in _SHELL_LANGUAGES:
        return is_manual(unit.source.text) or fence.language not in (*_PROMPT_LANGUAGES, "sql")
    return False


def _is_in_a_sample(unit: Unit, match: re.Match[str]) -> bool:
    """Whether this is in a fence that is not for a shell to run."""
    fence = unit.markdown.fence_at(match.start())
    return fence is not None and fence.language not in _SHELL_LANGUAGES


def _is_certain_to_harm(unit: Unit, match: re.Match[str]) -> bool:
    """Whether the arguments that the file asks for change the sense of a sentence, or the effect of a command."""
    if not _expects_arguments(unit):
        return False
    fence = unit.markdown.fence_at(match.start())
    if fence:
        # Without a hint, only the first word is sure to be there.
        is_reached = match[0] == "$0" or unit.entry("argument-hint") is not None
        return is_reached and fence.language in _PROMPT_LANGUAGES
    return unit.markdown.context(match.start()) == "prose"


def _is_past_the_hint(unit: Unit, index: int) -> bool:
    """Whether `argument-hint` asks for too few words to reach this one."""
    hint = unit.entry("argument-hint")
    if not hint:
        return False
    slots = hint.written.partition("] - ")[0]  # an explanation may follow
    slots = _OTHER_CHOICE.sub("", slots)
    return not _FREE_TEXT.search(slots) and index >= len(_SLOT_IN_A_HINT.findall(slots))


def _is_only_a_name(unit: Unit, match: re.Match[str]) -> bool:
    """Whether another word does no harm here: for a script's name in its own help, or a bundler's in `Map$1`."""
    before, _ = unit.source.line_around(match.start())
    if match[0] == "$0":
        return bool(_USAGE_BEFORE.search(before))
    return bool(_CLASS_NAME_BEFORE.search(before))


def _is_presented_as_argument(unit: Unit, match: re.Match[str]) -> bool:
    """Whether the placeholder is part of a sentence or is defined, where one in code may be a script's own."""
    context = unit.markdown.context(match.start())
    if context != "code":
        return context == "prose"
    before, _ = unit.source.line_around(match.start())
    return bool(_DEFINITION_BEFORE.search(before))


def _is_in_list_of_variables(unit: Unit, match: re.Match[str]) -> bool:
    """Whether the text lists placeholders as such, as in "`$1`, `$2`, `$ARGUMENTS`"."""
    _, after = unit.source.line_around(match.start())
    return after.startswith("`, `$", len(match[0])) and ("$ARGUMENTS" in after or "`, etc" in after)


def _one_on_each_line(unit: Unit, accidents: list[re.Match[str]]) -> list[re.Match[str]]:
    """On each line, the placeholder that needs the fewest words."""
    by_line: dict[int, re.Match[str]] = {}
    for match in sorted(accidents, key=lambda match: int(match["index"])):
        by_line.setdefault(_line_of(unit, match), match)
    return sorted(by_line.values(), key=re.Match.start)


def _report_accidents(unit: Unit, accidents: list[re.Match[str]]) -> Iterator[Finding]:
    for match in _one_on_each_line(unit, accidents):
        index = int(match["index"])
        message = f"Claude Code puts word {index + 1} of the arguments, if there is one, in place of `{match[0]}`."
        help = f"Write `\\{match[0]}`."
        if index > 0 and not _is_certain_accident(unit, match):
            help = f"Write `\\{match[0]}`. If you do mean argument {index}, write `${index - 1}`."
        edits = [Edit(match.start(), match.start(), "\\")] if _is_certain_price(unit, match) else []
        doubtful = not _is_certain_to_harm(unit, match)
        minor = _is_minor(unit, match)
        yield BY_ACCIDENT.at(unit.source, match.start(), message, help, doubtful=doubtful, minor=minor, edits=edits)


def _is_certain_price(unit: Unit, match: re.Match[str]) -> bool:
    """Whether this is a price in prose, where a backslash is Markdown's own escape and so harms no other reader."""
    before, after = unit.source.line_around(match.start())
    if unit.kind == "command" or _expects_arguments(unit) or before.endswith(("\\", "$")):
        return False
    # `$1-$2` and `$1 each` may as well be arguments, in a skill that does not declare them.
    if _FIRST_ARGUMENT.search(unit.source.text) or after.startswith(("-$", "+", " each"), len(match[0])):
        return False
    return bool(_PRICE_AFTER.match(after, len(match[0]))) and unit.markdown.context(match.start()) == "prose"


def _check_numbering(unit: Unit, placeholders: list[re.Match[str]]) -> Iterator[Finding]:
    """Report placeholders that leave the first word of the arguments unused."""
    if "$ARGUMENTS[0]" in unit.source.text or "arguments" in unit.claude.fields:
        return
    if any(match[0] == "$0" for match in placeholders):
        return
    if "$ARGUMENTS" in unit.source.text:
        # The first word does reach the model, so only the text can show that the author counts from 1.
        placeholders = [match for match in placeholders if match[0] == "$1" and _is_presented_as_argument(unit, match)]
        placeholders = [match for match in placeholders if not _is_in_list_of_variables(unit, match)]
    if all(int(match["index"]) > _RARE_INDEX for match in placeholders):
        return  # nobody begins to count there
    first = placeholders[0]
    index = int(first["index"])
    message = f"Claude Code counts arguments from `$0`, so `{first[0]}` is word {index + 1} and word 1 is not used."
    if "$ARGUMENTS" in unit.source.text:
        message = "Claude Code counts arguments from `$0`, so `$1` is word 2 and not word 1."
    help = f"Write `${index - 1}` and renumber the rest, or `\\{first[0]}` if it is no argument."
    is_certain = any(match[0] == "$1" or _is_presented_as_argument(unit, match) for match in placeholders)
    # Only in a fence, and with nothing that asks for arguments, it may be a script's own or a blank to fill in.
    is_only_in_code = all(unit.markdown.fence_at(match.start()) for match in placeholders)
    is_only_in_samples = all(_is_in_a_sample(unit, match) for match in placeholders)
    may_be_no_argument = is_only_in_code and not _expects_arguments(unit)
    doubtful = not is_certain or is_only_in_code or _only_describes_one_argument(unit, placeholders)
    minor = is_manual(unit.source.text) and (may_be_no_argument or is_only_in_samples)
    yield OFF_BY_ONE.at(unit.source, first.start(), message, help, doubtful=doubtful, minor=minor)


def _only_describes_one_argument(unit: Unit, placeholders: list[re.Match[str]]) -> bool:
    """Whether `$1` only heads an item in a list. With one word it stays as written, and that word is appended."""
    if len(placeholders) > 1 or placeholders[0][0] != "$1":
        return False
    before, _ = unit.source.line_around(placeholders[0].start())
    return before.strip() in ("- `", "* `")


def _is_certain_accident(unit: Unit, match: re.Match[str]) -> bool:
    """Whether a placeholder is a price or a field in awk."""
    before, after = unit.source.line_around(match.start())
    if before.endswith("`") and after.startswith("+`", len(match[0])):
        return False  # `$1+` stands for this argument and the rest
    is_quoted = before.endswith('"') and after.startswith('"', len(match[0]))
    if _PRICE_AFTER.match(after, len(match[0])) or (_PRICE_BEFORE.search(before[-40:]) and not is_quoted):
        return True
    return bool(_OPEN_AWK_PROGRAM.search(before)) or _is_among_prices(unit, match)


def _is_among_prices(unit: Unit, match: re.Match[str]) -> bool:
    """Whether a bare `$1` is in a table or a list of sums such as `$20` and `$0.50`."""
    before, after = unit.source.line_around(match.start())
    if not before.endswith(" ") or not before.lstrip().startswith(("|", "- ", "* ")):
        return False
    if _SPEAKS_OF_ARGUMENTS.search(before + after) or _LABELLED_ARGUMENT.fullmatch(before + after):
        return False
    return bool(_SUM_OF_MONEY.search(unit.source.text, max(0, match.start() - 80), match.end() + 80))


def _is_among_sql_parameters(unit: Unit, match: re.Match[str]) -> bool:
    line = "".join(unit.source.line_around(match.start()))
    return "$1, $2" in line and bool(_NAMES_SQL.search(line))


def _is_accident(unit: Unit, match: re.Match[str]) -> bool:
    """Whether the author probably did not mean this placeholder as an argument."""
    if _is_certain_accident(unit, match) or _is_among_sql_parameters(unit, match):
        return True
    fence = unit.markdown.fence_at(match.start())
    if fence and (fence.language not in _PROMPT_LANGUAGES or _HAS_OWN_ARGUMENTS.search(fence.content)):
        return True

    before, after = unit.source.line_around(match.start())
    index = int(match["index"])
    if not _takes_arguments(unit) and index > 0 and not _FIRST_ARGUMENT.search(unit.source.text):
        if index < 4 and _LABELLED_ARGUMENT.fullmatch(before + after):
            return False
        is_a_lesson = "$ARGUMENTS" in before + after
        if index >= 4 or is_a_lesson or not _SPEAKS_OF_ARGUMENTS.search(before + after):
            return True
        return not _is_presented_as_argument(unit, match)
    if unit.markdown.context(match.start()) == "prose":
        return False
    if _SHELL_PARAMETER_BEFORE.search(before):
        # Outside a script or a function, that is how a command gets at arguments that it reads in no other way.
        return not _takes_arguments(unit) or "$ARGUMENTS" in unit.source.text
    return bool(_CODE_BEFORE.search(before))
