"""A first stop that `may-be-given` takes a document that exists already. Naming it is the person's approval of it."""

import glob
import os
import re
import shlex
from pathlib import Path

from gatewright.documents.blueprint import steps
from gatewright.documents.document import Document
from gatewright.documents.kinds import kind_of
from gatewright.documents.run import open_document
from gatewright.errors import GatewrightError, RefusedError
from gatewright.workflow.checking import load_profile, profile_root
from gatewright.workflow.records.reading import parse_if_sound, read_file
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import record
from gatewright.workflow.state.definition import Stop

_NEWEST_FILES_TRIED = 50
_CHOICES_SHOWN = 5
_FIRST_WORD = r"""@?(?:"([^"]+)"|'([^']+)'|`([^`]+)`|(\S+?)[,:]?(?:\s|$))"""


def given_document(repository: Repository, stop: Stop, description: str, command: str) -> str:
    """The real path of the document that the person means, or "" if one is to be written."""
    if not stop.may_be_given:
        return ""
    config = load_profile(repository)
    folder_name = os.path.dirname(stop.document).replace("{plans}", config.plans).replace("{specs}", config.specs)
    folder = profile_root(repository) / folder_name
    if not description:
        return _only_waiting_document(repository, stop, folder, profile_root(repository) / config.specs, command)
    path = named_file(repository, description, str(folder))
    if not path and re.fullmatch(r"@?\S+\.md", description):
        raise RefusedError(f"nothing was started, as {description} does not exist.")
    if path and repository.contains(path) and _open_if_of_kind(path, stop):
        return path
    return ""


def named_file(repository: Repository, description: str, *other_folders: str) -> str:
    """The Markdown file that a description is the name of, or begins with the name of. Otherwise ""."""
    names = [description, f"{description}.md"]
    first_word = re.match(_FIRST_WORD, description)
    if first_word:
        names += filter(None, first_word.groups())
    for name in names:
        for folder in (repository.start, repository.top, *other_folders):
            path = os.path.join(folder, os.path.expanduser(name))
            if path.endswith(".md") and os.path.isfile(path):
                return os.path.realpath(path)
    return ""


def _only_waiting_document(repository: Repository, stop: Stop, folder: Path, specs: Path, command: str) -> str:
    files = [path for path in folder.glob("*.md") if path.is_file()]
    files.sort(key=os.path.getmtime, reverse=True)
    finished = _documents_of_finished_runs(folder)
    waiting = []
    for path in files[:_NEWEST_FILES_TRIED]:
        # If git ignores it, a run has a copy beside its record, which another clone may have carried out.
        copies = specs.glob(f"*/*/{glob.escape(path.name)}")
        has_a_run = any((copy.parent / record.FILE_NAME).is_file() for copy in copies)
        has_a_run = has_a_run or repository.relative(os.path.realpath(path)) in finished
        document = _open_if_of_kind(str(path), stop)
        if document and not has_a_run and not _is_carried_out(document):
            waiting.append(os.path.realpath(path))
    if not waiting:
        raise RefusedError(f"say what to do: `{command} FILE`, or a request.")
    if len(waiting) > 1:
        choices = [f"`{command} {shlex.quote(repository.relative(path))}`" for path in waiting[:_CHOICES_SHOWN]]
        raise RefusedError(f"say which: {', '.join(choices)}.")
    return waiting[0]


def _documents_of_finished_runs(folder: Path) -> set[str]:
    """Their tasks need not be ticked, since `verify` ticks only with --task."""
    names: set[str] = set()
    for path in folder.glob(f"*/{record.FILE_NAME}"):
        found = parse_if_sound("", read_file(str(path)))
        if found and found.record.is_finished:
            names.update(found.record.documents)
    return names


def _open_if_of_kind(path: str, stop: Stop) -> Document | None:
    try:
        document = open_document(path)
    except GatewrightError:
        return None
    if stop.document_kind and stop.document_kind != kind_of(document).name:
        return None
    return document


def _is_carried_out(document: Document) -> bool:
    tasks = steps(document)
    return bool(tasks) and all(task.is_done for task in tasks)
