"""Works out what the files hold once a proof's breaks are made."""

import os
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

from gatewright.config import Config
from gatewright.documents.proofs import Break, Proof
from gatewright.documents.proving.refusals import UnsoundError, refuse_inline_test, refuse_test_file
from gatewright.documents.proving.scratch import Scratch
from gatewright.text.source import Edit, Source


def broken_files(proof: Proof, scratch: Scratch, config: Config) -> dict[Path, bytes]:
    """The new content of each file of the copy that the proof changes. Nothing is written."""
    hunks_by_file: dict[Path, list[Break]] = {}
    for hunk in proof.breaks:
        path = _locate(hunk.path, scratch, config)
        hunks_by_file.setdefault(path, []).append(hunk)

    files = {}
    for path, hunks in hunks_by_file.items():
        source = Source(hunks[0].path, path.read_bytes())
        edits = sorted(_edit_for(source, hunk) for hunk in hunks)
        if any(first.end > second.start for first, second in pairwise(edits)):
            raise UnsoundError(f"Two hunks change the same lines of {source.path}. Join them.")
        data = source.edited(edits)
        if data != source.data:
            files[path] = data
    if not files:
        raise UnsoundError("The break changes nothing. Make it falsify the claim.")
    return files


def _locate(name: str, scratch: Scratch, config: Config) -> Path:
    """The real path of the file that a break names, if it is one that may be broken."""
    if os.path.isabs(name):
        raise UnsoundError("The break names an absolute path. Give one from the repository's root.")
    root, top = scratch.root, scratch.copy.top
    path = root / name
    if not os.path.lexists(path) and os.path.lexists(top / name):
        path = top / name
    # A link may lead out of the project, so only the real path says which file would be broken.
    path = Path(os.path.realpath(path))
    if not path.is_relative_to(top) or ".git" in path.relative_to(top).parts:
        raise UnsoundError(f"The break is in {name}, outside the repository's own files. Break one of those.")
    if not path.is_file():
        raise UnsoundError(f"The break is in {name}, which is not a file. Give a path from the repository's root.")
    base = root if path.is_relative_to(root) else top
    refuse_test_file(path.relative_to(base).as_posix(), scratch.copy.origin / path.relative_to(top), config)
    return path


def _edit_for(source: Source, hunk: Break) -> Edit:
    """The edit that makes a hunk's change, and leaves its lines of context untouched."""
    lines = _without_trailing_space(source.lines)
    old = _without_trailing_space(hunk.old)
    new = _without_trailing_space(hunk.new)
    index = _only_place(old, lines, hunk.path)

    context_above = _common_prefix_length(old, new)
    context_below = _common_prefix_length(old[context_above:][::-1], new[context_above:][::-1])
    start_index = index + context_above
    end_index = index + len(old) - context_below
    start = source.offset(start_index + 1)
    end = source.offset(end_index + 1)
    refuse_inline_test(hunk.path, source.text, start, end)

    added = hunk.new[context_above : len(new) - context_below]
    text = "".join(f"{line}\n" for line in added)
    if added and start_index == len(lines):
        text = f"\n{text}"  # the file's last line has no line break
    return Edit(start, end, text)


def _without_trailing_space(lines: Iterable[str]) -> list[str]:
    # Editors strip the spaces that end a document's lines, so they are not compared.
    return [line.rstrip() for line in lines]


def _only_place(wanted: list[str], lines: list[str], path: str) -> int:
    """The index at which the wanted lines stand. They must stand there and nowhere else."""
    places = []
    for index, line in enumerate(lines):
        if line == wanted[0] and lines[index : index + len(wanted)] == wanted:
            places.append(index)
    if not places:
        raise UnsoundError(f"The break's lines are not in {path}. Copy whole lines, with their indentation.")
    if len(places) > 1:
        raise UnsoundError(f"The break's lines stand {len(places)} times in {path}. Add a line of context.")
    return places[0]


def _common_prefix_length(first: list[str], second: list[str]) -> int:
    length = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        length += 1
    return length
