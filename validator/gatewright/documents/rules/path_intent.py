"""What the words round a path say of it: that the plan creates the file, or that it is there already."""

from typing import Literal

from gatewright.documents.citations import Citation
from gatewright.documents.document import Document
from gatewright.text.markdown import line_above_list
from gatewright.text.patterns import lazy_pattern

Intent = Literal["creates", "may create", "cites"]

_CREATING_VERBS = r"creat\w+|new|generat\w+|scaffold\w*|introduc\w+|produc\w+|emit\w*"
_CREATES_BEFORE = lazy_pattern(
    # "Create the writer PATH", unless a word such as "in" or "like" comes between.
    rf"(?i)\b(?:{_CREATING_VERBS}|add(?:s|ed)?|writes?|mirror)\b"
    r"(?:(?!\b(?:in|to|from|like|as|of|on|see|with|by|under|after|follow\w*|using|updat\w+|modif\w+|edit)\b)[^.;])*$"
    r"|\b(?:renam|mov|copy|sav|extract|split|writ|output)\w*\b.*\b(?:to|into|as)\W*$"  # Move it to PATH
    r"|(?:->|\u2192)\W*$"  # old.py -> PATH
    r"|^\W*tests?\W*:[^.;]*$"  # Test: PATH
    r"|\bnew (?:\w+ )?(?:file|module|test|script)s? (?:in|at|under)\W*$"  # a new module at PATH
)
_CREATES_AFTER = lazy_pattern(
    r"(?i)\W{0,6}(?:new\b|created?\b|to be created|(?:is|will be) (?:new|created|added)|does not exist)"
)
_CELL_THAT_SAYS_NEW = lazy_pattern(r"(?i)\|\W*(?:new|create)\b")
_INTRODUCES_NEW_FILES = lazy_pattern(
    r"(?i)\bnew\b.{0,20}\b(?:files?|modules?)"  # New source files
    r"|\bfiles?\b.{0,12}\b(?:creat|add)"  # Files to create
    r"|^\W*(?:create|new)\W*$"  # Create:
)
_INTRODUCES_EXISTING_FILES = lazy_pattern(r"(?i)\b(?:references?|relevant|existing|read|context|modify)\b")
# A bullet, a number, other code spans (each shown as X), and a label such as "File:".
_ONLY_A_LABEL = lazy_pattern(r"(?i)[\W\dX]*(?:(?:files?|location|path)\W+)?")
# Any word that leaves room for the file not to exist.
_MAY_CREATE = lazy_pattern(
    rf"(?i)\b(?:{_CREATING_VERBS}|add\w*|writ\w+|implement\w*|defin\w+|build|extract\w*|mov\w+|renam\w+|sav\w+"
    r"|stor(?:e|es|ed)|put|tests?|outputs?"
    r"|will|would|if|optional\w*|e\.g|example|such as"
    r"|no|not|never|instead|delet\w+|remov\w+|drop\w*)\b"
)
_POINTS_TO_FILE = lazy_pattern(r"(?i)\b(?:modify|update|edit|see|read|follow(?:ing)?|based on|rules?)\W*$")
_CODE_SPAN = lazy_pattern(r"`[^`]*`")


def intent_of(document: Document, citation: Citation) -> Intent:
    block_start, _ = document.markdown.block_at(citation.start)
    before = document.text[max(block_start, citation.start - 300) : citation.start]
    before = _CODE_SPAN.sub("X", before).replace("\n", " ")
    _, after = document.source.line_around(citation.end)

    if _CREATES_BEFORE.search(before) or _CREATES_AFTER.match(after):
        return "creates"
    is_table_row = before.lstrip().startswith("|")
    if is_table_row and _CELL_THAT_SAYS_NEW.search(before + after):
        return "creates"
    if _ONLY_A_LABEL.fullmatch(before):
        return _intent_of_list_item(document, citation, block_start, after)

    since_last_code_span = before.rpartition("X")[2]
    if points_to_file(before) and not _MAY_CREATE.search(since_last_code_span):
        return "cites"
    if _MAY_CREATE.search(before + _CODE_SPAN.sub("", after)):
        return "may create"
    return "cites"


def points_to_file(before: str) -> bool:
    """Whether the text before a path ends in a word such as "see" or "edit", which needs the file to exist."""
    return bool(_POINTS_TO_FILE.search(before))


def _intent_of_list_item(document: Document, citation: Citation, item_start: int, after: str) -> Intent:
    """A path that opens its line takes its sense from the line or the heading that introduces the list."""
    introductions = [line_above_list(document.text, item_start, reach=3000)]
    heading = document.markdown.heading_above(citation.start)
    if heading:
        introductions.append(heading.title)

    if any(_INTRODUCES_NEW_FILES.search(text) for text in introductions):
        return "creates"
    lists_existing_files = any(_INTRODUCES_EXISTING_FILES.search(text) for text in introductions)
    if lists_existing_files and not _MAY_CREATE.search(after):
        return "cites"
    return "may create"
