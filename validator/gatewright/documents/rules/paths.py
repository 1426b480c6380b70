"""Rules for cited paths: each file is in the repository, or is one that the document creates."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from gatewright.documents.citations import Citation
from gatewright.documents.document import Document
from gatewright.documents.rules.examples import plan
from gatewright.documents.rules.path_intent import intent_of, points_to_file
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import near_miss
from gatewright.text.stand_ins import is_stand_in_for_a_plan

MISSING = Rule(
    "cited-path-missing",
    "error",
    "A document names a file that is not in the repository, and does not say that it creates it. Where the wording "
    "leaves that open, or the path may be some other project's, it is a warning.",
    bad=plan("Follow `storage.py:4`."),
    good=plan("Create `app/export.py`, and call `app/export.py` from `store.py`."),
    command="check",
)
OUTSIDE = Rule(
    "citation-outside-repository",
    "error",
    "A citation leads out of the repository, by `..`, an absolute path or a link. The file is not read.",
    bad=plan("Follow `../other/store.py:4`."),
    good=plan("A note titled `../x` must not be written to `/etc/hosts`."),
    command="check",
)

_CODE_FILE = lazy_pattern(
    r"\.(?:py|[mc]?[jt]sx?|rs|go|rb|java|kt|swift|c|h|cpp|cs|php|sh|md|toml|ya?ml|json|sql|css|html)$"
)
_MODIFY_LABEL = lazy_pattern(r"(?i)^\W*(?:\d+\W+)?(?:modify|update|edit)\W*$")  # "1. Modify:"


class CitedPaths:
    """Finds the files that a document cites, and reports those that are not there.

    - `own_format`: the document is in one of this pack's formats, which mark every new file.
    - `declared_new`: the paths that a blueprint's tasks create.
    - `said_to_exist`: the offsets of the paths in which the document says that some name exists today.
    """

    def __init__(
        self,
        document: Document,
        citations: list[Citation],
        *,
        own_format: bool,
        declared_new: set[str],
        said_to_exist: set[int],
    ) -> None:
        self._document = document
        self._repository = document.project
        self._citations = list(dict.fromkeys(citations))
        self._own_format = own_format
        self._said_to_exist = said_to_exist
        self._folder = document.path.parent if document.path else None
        self._found: dict[str, Path | None] = {}

        self._created = set(declared_new)
        self._maybe_created: set[str] = set()
        for citation in self._citations:
            if citation.offset in said_to_exist:
                continue
            intent = intent_of(document, citation)
            if intent != "cites":
                self._maybe_created.add(citation.path)
            if intent == "creates" and not citation.ranges:
                self._created.add(os.path.normpath(citation.path))

        self._short_forms_of_created: set[str] = set()
        for path in self._created:
            self._short_forms_of_created.update(_short_forms(path))

    def resolve(self, citation: Citation) -> Path | None:
        """The file that a citation means, or None if there is no such file or more than one."""
        exact = self._find(citation.path)
        if exact:
            return exact
        if self._leaves_repository(citation) or self._is_created(citation):
            return None
        candidates = self._repository.ending_with(citation.path)
        if len(candidates) == 1:
            return candidates[0]
        return None

    def check(self) -> Iterator[Finding]:
        absent = []
        for citation in self._citations:
            if self._find(citation.path):
                continue
            if self._leaves_repository(citation):
                yield from self._report_outside(citation)
            elif not self._is_created(citation) and not self._repository.ending_with(citation.path):
                absent.append(citation)
        # One call to git answers for them all, and the repository keeps the answers.
        self._repository.ignored(citation.path for citation in absent)
        for citation in absent:
            yield from self._report_missing(citation)

    def _find(self, path: str) -> Path | None:
        if path not in self._found:
            self._found[path] = self._repository.find(path, self._folder)
        return self._found[path]

    def _leaves_repository(self, citation: Citation) -> bool:
        if citation.path.startswith("~"):
            return True
        bases = [self._repository.root]
        if self._folder and not citation.ranges:
            bases.append(self._folder)
        return not any(self._repository.contains(base / citation.path) for base in bases)

    def _is_created(self, citation: Citation) -> bool:
        forms = _short_forms(citation.path)
        if forms[0] in self._short_forms_of_created:
            return True
        # Other packs may create `export.py`, and then cite it as `app/export.py`.
        return not self._own_format and not self._created.isdisjoint(forms)

    def _report_outside(self, citation: Citation) -> Iterator[Finding]:
        path = citation.path
        # With no lines, `~/.config/app.toml` or `/etc/hosts` is something that the plan talks about.
        if not citation.ranges and path.startswith(("~", "/")):
            return
        may_be_only_mentioned = path.startswith(".") and not citation.ranges and not self._own_format
        doubtful = may_be_only_mentioned or path.startswith(".git/") or self._is_in_another_clone(path)
        message = f"`{path}` is outside the repository, so it was not read."
        help = "Cite a file by its path from the repository's root."
        yield OUTSIDE.at(self._document.source, citation.offset, message, help, doubtful=doubtful)

    def _is_in_another_clone(self, path: str) -> bool:
        """Whether an absolute path ends in a path of this repository, as `/home/ann/app/src/cli.py` may."""
        if not path.startswith("/"):
            return False
        parts = path.split("/")
        return any(self._repository.find("/".join(parts[first:])) for first in range(2, len(parts) - 1))

    def _report_missing(self, citation: Citation) -> Iterator[Finding]:
        path = citation.path
        before, _ = self._document.source.line_around(citation.start)
        if not self._names_a_file(citation, before):
            return
        if self._repository.is_ignored(path) or self._is_in_empty_submodule(path):
            return
        message = f"`{path}` does not exist, and the document does not say that it creates it."
        doubtful = not self._must_exist(citation, before)
        yield MISSING.at(self._document.source, citation.offset, message, self._help_for(path), doubtful=doubtful)

    def _names_a_file(self, citation: Citation, before: str) -> bool:
        """Whether a citation names a file of the project. `before` is the start of its line."""
        folder, name = _folder_and_name(citation.path)
        is_code_file = bool(_CODE_FILE.search(name))
        if not folder and not _opens_link(before):
            # A bare name may be `json.loads`, `Node.js`, or a file that the program itself will make.
            is_referred_to = citation.ranges or points_to_file(before)
            if not is_code_file or not is_referred_to:
                return False
        if citation.ranges:
            return True
        if is_stand_in_for_a_plan(citation.path):
            return False
        return not folder or is_code_file or self._top_folder(citation.path) is not None

    def _is_in_empty_submodule(self, path: str) -> bool:
        """Whether a path begins with an empty folder, which is how git leaves a submodule that is not checked out."""
        top = self._top_folder(path)
        return top is not None and top.is_dir() and not any(top.iterdir())

    def _top_folder(self, path: str) -> Path | None:
        folder, _ = _folder_and_name(path)
        return self._repository.find(folder.partition("/")[0])

    def _must_exist(self, citation: Citation, before: str) -> bool:
        """Whether the document surely means a file that this repository has today."""
        folder, _ = _folder_and_name(citation.path)
        folder_exists = bool(folder) and self._repository.find(folder) is not None
        if folder_exists and citation.offset in self._said_to_exist:
            return True
        if self._own_format:
            if citation.ranges or points_to_file(before):
                return True
            return bool(folder) and self._top_folder(citation.path) is not None
        if citation.ranges:
            # One unknown file is a slip. Several are likely to be a library's or a sister project's.
            return folder_exists or len(self._unknown_files_cited_by_line) == 1
        if not folder_exists:
            return False
        return citation.path not in self._maybe_created or _opens_link(before) or bool(_MODIFY_LABEL.search(before))

    @cached_property
    def _unknown_files_cited_by_line(self) -> set[str]:
        cited = {citation.path for citation in self._citations if citation.ranges}
        return {path for path in cited if not self._repository.find(path) and not self._repository.ending_with(path)}

    def _help_for(self, path: str) -> str:
        _, name = _folder_and_name(path)
        namesakes = self._repository.named(name)
        if namesakes:
            return f"Did you mean `{namesakes[0]}`?"
        similar = near_miss(path, self._repository.files)
        if similar:
            return f"Did you mean `{similar}`?"
        return "Correct the path, or put (new) after it if the plan creates it."


def _short_forms(path: str) -> list[str]:
    """A path and each way to shorten it: `src/app/cli.py`, `app/cli.py` and `cli.py`."""
    parts = os.path.normpath(path).lstrip("./").split("/")
    return ["/".join(parts[first:]) for first in range(len(parts))]


def _folder_and_name(path: str) -> tuple[str, str]:
    return os.path.split(path.removeprefix("./"))


def _opens_link(before: str) -> bool:
    return before.endswith("](")
