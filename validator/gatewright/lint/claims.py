"""Whether a text claims that a file exists now, rather than that it may exist, is someone else's, or is to be made."""

from gatewright.lint.asides import is_aside, is_in_column_of_examples
from gatewright.text.markdown import LIST_LINE, Markdown, line_above_list
from gatewright.text.patterns import lazy_pattern

# "such as `a.md`", "if the project has a `a.md`"
_HEDGED_BEFORE = lazy_pattern(
    r"(?i)\be\.g\b"
    r"|\bfor example[,:]"
    r"|\bexamples?[*_]*:"
    r"|\b(?:if|when)\b.*\bexists?\b"
    r"|\b(?:name files|naming)\b"
    r"|\b(?:(?:required|expected)\b.*\b(?:locations|structure)|outputs?|deliverables?)[*_]*:"
    r"|(?<!this )(?<!the )\b(?!here'|it'|that')\w+'s\W*$"  # "the audit skill's `a.md`"
    r"|\b(?:its|their)\W*$"
    r"|\b(?:such as|optional(?:ly)?|would|might|could|instead of|no longer)\b"
    r"|\b(?:like|your(?: own)?|whether|look(?:s|ing)? for|check for|if(?: an?| the)?|if .* (?:has|have|is) an?)\W*$"
)
# "`a.md` (if present)", "`a.md` will be generated"
_HEDGED_AFTER = lazy_pattern(
    r"(?i)\W*exists\b|\W*(?:\w+ ){0,6}\(?"
    r"(?:(?:if|when) (?:it )?(?:exists|is present|present|available)"
    r"|optional\b"
    r"|would\b"
    r"|(?:will be|to be|is|gets) (?:created|generated|written|added))"
)
# "`a.md` has the rules (if it exists)", "`/kit:job`, only if kit is installed"
_IF_IT_IS_THERE = lazy_pattern(r"(?i)\bif (?:it |[\w-]+ is |\w+-[\w-]+ )?(?:exists|present|available|installed)\b")
# "`a.md` (not bundled here)", "If not present, fetch these:"
_KNOWN_TO_BE_ABSENT = lazy_pattern(
    r"(?i)\bnot (?:bundled|committed|shipped|present|included (?:here|in this))\b|\bgit-?ignored\b"
    r"|\bonce (?:it|the file) exists\b|\bcreated?(?: it| the file)? if\b"
)
# "Creates or updates:", "First, delete the leftovers in `.claude`:"
_LIST_OF_FILES_TO_CHANGE = lazy_pattern(r"(?i)(?:^|, )\W*(?:create|delete|remove)s?\b.*:\W*$")
# "Always use forward slashes: `references/a.md`", and a list of right and wrong ways to write a path
_ABOUT_WRITING_PATHS = lazy_pattern(
    r"(?i)(?:forward |back)slash|\b(?:relative|absolute)(?: (?:path|link|reference)s?\b|\W*\|)"
    r"|[\u274c\u2717]|`\s*[\u2705\u2713]|^\W*(?:good|bad|wrong|correct|incorrect)\W*:"
)
# "in your project", "the user's"
_IN_THE_USERS_PROJECT = lazy_pattern(
    r"(?i)\b(?:in|from|at|inside|of) (?:the|your|their) (?:target |user's |current )?(?:project|repo|app\b|codebase)"
    r"|\b(?:project|repo|repository|user)'s\b"
)

# A form that nobody has filled in: "# Examples (replace with your own)"
_BEGINS_AS_AN_EXAMPLE = lazy_pattern(r"(?i)\s*#[^\n]*\breplace with your\b")

_WRITING_VERB = (
    r"\b(?:creat|writ|sav|generat|stor|plac|produc|scaffold|output|add|put|export|mov|renam|delet|remov|emit|past"
    r"|append|download|copy|record|log|keep)(?:e|es|ed|ing|s|ten)?\b"
)
_READING_WORD = r"\b(?:us(?:e|ing)|with|see|from|run|via|read|per|follow\w*|refer|according|\w+ed (?=in\b))\b"
# "Create a new file called `a.md`"
_AS_OBJECT = r"(?: (?:an?|the|new|empty|these|following|\w+ files?|files?|called|named|or \w+))*:?[\s`*\"'(]*$"
# "Save the report to `a.md`"
_AS_DESTINATION = (
    rf"(?:(?!{_READING_WORD})[^.:;|])*"
    r"(?<! as) (?:to|in|into|at|as|under)"
    r"(?: (?:an?|the|new|file|called|named))*:?[\s`*\"']*$"
)
# "date > a.md", "touch a.md", "`b.md` -> `a.md`"
_IN_A_SHELL_COMMAND = r"(?:\S >+|\.\w+` (?:->|\u2192)| -o|touch|tee|\[ -[efx])[\s`\"]*$"
# In "Create routes: routes.md" the file is neither the object nor the destination, so it does not match.
_WRITES_NEXT_PATH = lazy_pattern(
    rf"(?i){_WRITING_VERB}{_AS_OBJECT}|{_WRITING_VERB}{_AS_DESTINATION}|{_IN_A_SHELL_COMMAND}"
)

_READS_SOMETHING = lazy_pattern(rf"(?i){_READING_WORD}")

_TRAILING_LINK_TEXT_OR_FOLDER = lazy_pattern(r"(?:\[[^\]]*\]\(|[^\s`]*/)$")
_BARE_LIST_MARKER = lazy_pattern(r"\s*(?:[-*+]|\d+\.)\s\W*")
_UNFINISHED_LINE = lazy_pattern(r"^[^#`].*[a-z,]$")
_SENTENCE_END = lazy_pattern(r"(?<!e\.g)[.!?]\s")
_CAPTION_END = lazy_pattern(r"[^`\s]+`[)*:\s]*\n\s*(?:```|~~~)(?!(?:ba|z)?sh|shell|console)\w")
_MAX_MENTIONS = 20


def is_claimed(markdown: Markdown, offset: int, path: str) -> bool:
    """Whether the mention of `path` at this offset says that the file exists."""
    text = markdown.source.text
    if markdown.context(offset) == "comment" or is_aside(markdown, offset):
        return False

    fence = markdown.fence_at(offset)
    if fence:
        if fence.language in ("markdown", "md") or _BEGINS_AS_AN_EXAMPLE.match(fence.content):
            return False
        before = _lead_in(text, fence.start)
    else:
        before = _sentence_before(text, offset)
        end = text.find(path, offset) + len(path)
        if _HEDGED_BEFORE.search(before) or _HEDGED_AFTER.match(_sentence_after(text, end)):
            return False
        if _ABOUT_WRITING_PATHS.search("".join(markdown.source.line_around(offset, 80))):
            return False
        if is_in_column_of_examples(markdown, offset):
            return False

    if _IN_THE_USERS_PROJECT.search(before) or _is_read_if_there(markdown, offset):
        return False
    return not may_be_absent(text, path)


def is_said_to_be_optional(text: str, offset: int) -> bool:
    """Whether the words from this offset on allow that what was just named is not there."""
    rest_of_line = _sentence_after(text, offset).partition("\n")[0]
    return bool(_IF_IT_IS_THERE.search(rest_of_line) or _KNOWN_TO_BE_ABSENT.search(rest_of_line))


def _is_read_if_there(markdown: Markdown, offset: int) -> bool:
    """Whether a command reads the file and hides the error, as it would for data that is made later."""
    before, after = markdown.source.line_around(offset)
    return "2>/dev/null" in after and ("cat " in before or "jq " in before)


def labels_a_fence(markdown: Markdown, offset: int) -> bool:
    """Whether the path at this offset is the caption of a code block, which shows what such a file would hold."""
    return bool(_CAPTION_END.match(markdown.source.text, offset))


def may_be_absent(text: str, path: str) -> bool:
    """Whether any mention of this file tells the agent to create it, or allows that it is not there."""
    name = path.removeprefix("./")
    start = 0
    for _ in range(_MAX_MENTIONS):
        mention = text.find(name, start)
        if mention < 0:
            break
        before = _TRAILING_LINK_TEXT_OR_FOLDER.sub("", _sentence_before(text, mention))
        if _WRITES_NEXT_PATH.search(before) or is_said_to_be_optional(text, mention + len(name)):
            return True
        if _is_listed_as_absent(text, mention):
            return True
        start = mention + len(name)
    return False


def _is_listed_as_absent(text: str, offset: int) -> bool:
    """Whether this begins an item in a list of files to create, to delete or to fetch."""
    line_start = text.rfind("\n", 0, offset) + 1
    if not _BARE_LIST_MARKER.fullmatch(text, line_start, offset):
        return False
    lead_in = _lead_in(text, line_start)
    if _KNOWN_TO_BE_ABSENT.search(lead_in):
        return True
    return bool(_LIST_OF_FILES_TO_CHANGE.search(lead_in)) and not _READS_SOMETHING.search(lead_in)


def _sentence_before(text: str, offset: int) -> str:
    """The sentence up to this offset. At the start of a list item, the sentence that introduces the list."""
    line_start = text.rfind("\n", 0, offset) + 1
    line = text[max(line_start, offset - 400) : offset]
    if _BARE_LIST_MARKER.fullmatch(line):
        return _lead_in(text, line_start)

    above = text[max(0, line_start - 200) : max(0, line_start - 1)]
    previous_line = above.rpartition("\n")[2]
    # The "x" stands for the path, which `line` stops short of.
    is_list_item = LIST_LINE.match(line + "x")
    if not is_list_item and _UNFINISHED_LINE.search(previous_line):
        line = f"{previous_line} {line}"
    return _SENTENCE_END.split(line)[-1]


def _sentence_after(text: str, offset: int) -> str:
    return _SENTENCE_END.split(text[offset : offset + 80])[0]


def _lead_in(text: str, offset: int) -> str:
    """The sentence that introduces a list or a code block with a colon, or ""."""
    line = line_above_list(text, offset, reach=1500)
    if not line.rstrip("* ").endswith(":"):
        return ""
    return _SENTENCE_END.split(line)[-1]
