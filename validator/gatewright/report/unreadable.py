"""The rule for files that cannot be checked at all."""

from gatewright.report.examples import skill
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.encoding import UTF16_BYTE_ORDER_MARKS
from gatewright.text.source import Source, UnreadableError

UNREADABLE = Rule(
    "file-unreadable",
    "error",
    "The file cannot be checked. It is a broken link, binary or UTF-16, or past a limit on size, nesting, "
    "aliases or time.",
    bad=skill("description: " + "[" * 50 + "]" * 50),
    good=skill("description: Tidies.\nmetadata: {a: {b: [c]}}"),
)

_LINK_INTO_A_HOME = ("is a link to /Users/", "is a link to /home/")


def require_text(source: Source) -> None:
    """Raise UnreadableError unless the file is text whose lines can be told apart."""
    if source.is_binary:
        if source.data.startswith(UTF16_BYTE_ORDER_MARKS):
            raise UnreadableError("is UTF-16, not UTF-8")
        raise UnreadableError("is binary")
    if b"\n" not in source.data and source.data.count(b"\r", 0, 4096) > 1:
        raise UnreadableError("ends its lines with CR alone, not LF or CRLF")


def unreadable(source: Source, problem: str, offset: int = 0) -> Finding:
    """The finding for a file that cannot be checked. `problem` completes the sentence "This file ..."."""
    message = f"This file {problem}, so it is not checked."
    # A link into a home may well work on its author's machine.
    return UNREADABLE.at(source, offset, message, _cure(problem), doubtful=problem.startswith(_LINK_INTO_A_HOME))


def unreadable_message(error: UnreadableError) -> str:
    """What to say of such a file outside a report."""
    return f"{error.name} {error}. {_cure(str(error))}"


def _cure(problem: str) -> str:
    if problem.startswith("is a link"):
        return "Point the link at the file's new place, or delete it."
    if problem.startswith("is a folder"):
        return "Give yourself permission to read it."
    if problem.startswith("is UTF-16"):
        return "Save it as UTF-8."
    if problem.startswith("ends its lines"):
        return "Save it with LF or CRLF line ends."
    return "Make it a UTF-8 text file within the limits."
