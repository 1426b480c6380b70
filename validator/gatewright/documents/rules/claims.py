"""The rule that a name exists in the code if a plan says that it does."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Literal

from gatewright.documents.citations import Citation
from gatewright.documents.claims import Claim, Claims
from gatewright.documents.code import is_comment, lines_with
from gatewright.documents.document import Document
from gatewright.documents.feature_work import FeatureWork
from gatewright.documents.rules.examples import plan
from gatewright.documents.rules.paths import CitedPaths
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.file_names import is_prose
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import did_you_mean, squashed
from gatewright.text.terminal import clipped
from gatewright.text.titles import wording

NAME_MISSING = Rule(
    "claimed-name-missing",
    "error",
    "A document says that a function, class, test or other name exists today, and it is not there. Where the wording "
    "only suggests that it exists, or names no file, it is a warning.",
    bad=plan("Reuse the existing `load_all` in `store.py`."),
    good=plan("Add `load_all` to `store.py`, beside the existing `load` in `store.py`. Then reuse `load_all`."),
    command="check",
)

# A line by which a file offers names that it does not spell out.
_REEXPORTS = lazy_pattern(
    r"\s*(?:from \S+ import \*"  # Python
    r"|export \*"  # JavaScript
    r"|pub(?:\(\w+\))? use .*\*"  # Rust
    r"|(?:module\.exports *=|\.\.\.) *require\("  # CommonJS
    r"|source |\. \S"  # shell
    r"|#\s*include \""  # C
    r"|@(?:import|forward) "  # CSS and Sass
    r"|def (?:__getattr__|method_missing)\b"  # Python and Ruby
    r"|\.\. include::)"  # reStructuredText
)
# A line by which a type gets members that are defined elsewhere.
_INHERITS = lazy_pattern(
    r"\bclass \w+\s*(?:\(\w|<|: *\w)"  # class A(B), class A < B, class A : B
    r"|\b(?:extends|implements|partial class)\b"
    r"|^\s*(?:include|extend|use) [A-Z]"  # a mixin or a trait
    r"|#\[derive|\bimpl\b.* for "  # Rust
    r"|^\s*@[A-Z]"  # an annotation, such as @Data
    r"|^\t\*?[\w.]*[A-Z]\w*$"  # a struct embedded in Go
)
# A test whose title is put together when it runs: test.each, or it(`reads ${name}`).
_COMPUTED_TITLE = lazy_pattern(r"\.each\b|\b(?:it|test)[( ].*[$#]\{")
# Only such a name is sought in the whole repository. A plain word may be anything, and a dotted name a library's.
_SNAKE_OR_CAMEL_CASE = lazy_pattern(r"\w*(?:[^\W_]_[^\W_]|[a-z][A-Z])\w*")
_STARTS_WITH_CLASS = lazy_pattern(r"[A-Z]\w*\W")  # Store.load
_MAX_BASE_FILES = 20


def check(
    document: Document, claims: Claims, paths: CitedPaths, to_check: list[Claim], work: FeatureWork | None
) -> Iterator[Finding]:
    unconfirmed = _unconfirmed_claims(document, claims, paths, to_check, work)
    files_by_name = document.project.files_with({_last_name(claim) for claim, _ in unconfirmed})
    for claim, path in unconfirmed:
        holders = files_by_name.get(_last_name(claim), ())
        elsewhere = [file for file in holders if not is_prose(file)]
        if path:
            yield from _report_missing_from_file(document, claims, claim, path, elsewhere)
        elif not elsewhere:
            yield from _report_missing_everywhere(document, claims, claim)


def _unconfirmed_claims(
    document: Document, claims: Claims, paths: CitedPaths, to_check: list[Claim], work: FeatureWork | None
) -> list[tuple[Claim, Path | None]]:
    """The claims that call for a search of the repository, each with the file that it names, if any."""
    versions = _FileVersions(document, work)
    unconfirmed = []
    for claim in to_check:
        if claim.path:
            path = paths.resolve(Citation(claim.path.text, offset=0, start=0, end=0))
            needs_search = path is not None and versions.all_lack(claim, path)
        else:
            path = None
            is_a_name = bool(_SNAKE_OR_CAMEL_CASE.fullmatch(claim.name.text))
            needs_search = is_a_name and not versions.was_taken_away(claim)
        if needs_search and not claims.is_planned(_last_name(claim)):
            unconfirmed.append((claim, path))
    return unconfirmed


def _report_missing_everywhere(document: Document, claims: Claims, claim: Claim) -> Iterator[Finding]:
    if claim.is_sure and not claims.is_introduced(_last_name(claim), claim.name.offset):
        message = f"The document relies on `{clipped(claim.name.text)}`, which is nowhere in the code."
        help = "Correct the name, or say that it is new or which library has it."
        yield NAME_MISSING.at(document.source, claim.name.offset, message, help, doubtful=True)


def _report_missing_from_file(
    document: Document, claims: Claims, claim: Claim, path: Path, elsewhere: list[str]
) -> Iterator[Finding]:
    """`elsewhere` has the files of code in which the name does appear."""
    assert claim.path
    repository = document.project
    name = _last_name(claim)
    lines = repository.lines(path) or []
    offered = _offers_indirectly(claim, path, lines, [repository.root / file for file in elsewhere])
    if offered == "yes":
        return
    has_explanation = offered == "maybe" or claims.is_introduced(name, claim.name.offset)
    if has_explanation and not claim.is_sure:
        return

    message = f"`{claim.path.text}` has no `{clipped(claim.name.text)}`, though the document says that it is there."
    if elsewhere:
        help = f"It appears in `{elsewhere[0]}`."
    else:
        words = set(re.findall(r"\w+", "\n".join(lines)))
        help = did_you_mean(name, words) or "Open the file and name what is there, or say that the plan adds it."
    doubtful = has_explanation or not claim.is_sure
    yield NAME_MISSING.at(document.source, claim.name.offset, message, help, doubtful=doubtful)


class _FileVersions:
    """The repository's files as they are now, and as they were when the plan was written.

    A plan stays true when its own work, or later work, takes a name away.
    """

    def __init__(self, document: Document, work: FeatureWork | None) -> None:
        self._document = document
        self._work = work
        self._repository = document.project

    def all_lack(self, claim: Claim, path: Path) -> bool:
        """Whether the file can be read, and no version of it has the claimed name."""
        now = self._repository.lines(path)
        if now is None or _has_name(claim, path, now):
            return False
        if self._work and self._work.is_as_checked and self._work.has_changed(path):
            return False
        for commit in self._commits:
            if self._repository.differs(path, commit):
                then = self._repository.lines(path, commit) or []
                if _has_name(claim, path, then):
                    return False
        return True

    def was_taken_away(self, claim: Claim) -> bool:
        """Whether a file that the document's own feature has changed had the name before."""
        work = self._work
        if not work or not work.base:
            return False
        paths = [self._repository.root / name for name in self._repository.changed_since(work.base) or ()]
        own_paths = [path for path in paths if work.has_changed(path)]
        return any(_has_name(claim, path, self._repository.lines(path, work.base) or []) for path in own_paths)

    @cached_property
    def _commits(self) -> list[str]:
        """The commits at which the plan may have been written."""
        if self._document.base_commit:
            return [self._document.base_commit[1]]
        if self._work and self._work.base:
            return [self._work.base, "HEAD"]
        if self._document.path:
            first_version = self._repository.first_version(self._document.path)
            if first_version:
                commit, _ = first_version
                return [commit, f"{commit}^"]
        return ["HEAD"]


def _is_test_title(claim: Claim) -> bool:
    return " " in claim.name.text


def _last_name(claim: Claim) -> str:
    """The last part of a qualified name such as `Suite::test`, or of a title such as `suite > it works`."""
    if _is_test_title(claim):
        return re.split("::| > ", claim.name.text)[-1]
    return re.split(r"\.|::|#|->", claim.name.text.rstrip("?!"))[-1]


def _has_name(claim: Claim, path: Path, lines: list[str]) -> bool:
    """Whether a file uses the name outside comments. Any use will do, as a file offers the names that it imports."""
    name = _last_name(claim)
    if _is_test_title(claim):
        return wording(name) in wording(" ".join(lines).replace("\\", ""))
    # The name of a file or of its folder stands for the content.
    if squashed(name) in (squashed(_module_name(path)), squashed(path.parent.name)):
        return True
    return any(is_prose(path.name) or not is_comment(lines[number - 1]) for number in lines_with(name, lines))


def _offers_indirectly(
    claim: Claim, path: Path, lines: list[str], elsewhere: list[Path]
) -> Literal["yes", "maybe", "no"]:
    """Whether a file that does not spell out a name offers it all the same."""
    if _is_test_title(claim):
        if any(_COMPUTED_TITLE.search(line) for line in lines):
            return "maybe"
        return "no"
    if _is_inherited(claim, lines, elsewhere):
        return "yes"
    if any(_REEXPORTS.match(line) for line in lines):
        if elsewhere:
            return "yes"
        return "maybe"
    if any(_is_same_module(path, other) for other in elsewhere):
        return "maybe"
    if lines_with(_last_name(claim), lines):  # only a comment has it
        return "maybe"
    return "no"


def _is_inherited(claim: Claim, lines: list[str], elsewhere: list[Path]) -> bool:
    if not any(_INHERITS.search(line) for line in lines):
        return False
    is_member = claim.is_member or _STARTS_WITH_CLASS.match(claim.name.text)
    is_test = _last_name(claim).lower().startswith("test")
    # A member may come from a library's class, but a test has to be somewhere in the repository.
    if is_member and (elsewhere or not is_test):
        return True
    return any(lines_with(_module_name(other), lines) for other in elsewhere[:_MAX_BASE_FILES])


def _is_same_module(path: Path, other: Path) -> bool:
    """A Go package is one namespace, and a header and its source are one module."""
    return other.parent == path.parent and (other.stem == path.stem or path.suffix == ".go")


def _module_name(path: Path) -> str:
    return path.name.partition(".")[0]
