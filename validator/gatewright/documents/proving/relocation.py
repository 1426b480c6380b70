"""Changes the absolute paths that tools have written down, so that they lead into the copy."""

import os
import re
import shlex
from collections.abc import Collection

from gatewright.documents.proving.files import is_within

# Only these files of a Python environment are changed. In a package's code, `/app` is seldom the project's folder.
_ENVIRONMENT_FOLDERS = ("bin", "Scripts", "condabin", "etc")
_ENVIRONMENT_FILES = re.compile(
    r"pyvenv\.cfg|direct_url\.json|.*\.(?:pth|egg-link)|_+editable.*\.py|_.*_editable.*\.py|_sysconfigdata.*\.py"
)
_MAX_SHEBANG_BYTES = 255

# A path starts here, and this is not the middle of some other path or name.
_START = r"(?<![\w.~-])(?<![^/:]/)"
_END = r"(?![\w.+@~-])"
_ANY_PATH = re.compile(rf"{_START}(?:/[\w.+@~-]+)+")


def mirrored(path: str, base: str) -> str:
    """A path's place in a copy, which repeats whole paths below `base`."""
    return os.path.normpath(os.path.join(base, os.path.splitdrive(path)[1].lstrip(os.sep)))


class Relocation:
    """Moves the paths into `tops` to their places below `base`."""

    def __init__(self, tops: Collection[str], base: str) -> None:
        self._tops = tops
        self._base = base
        self._top_in_text = re.compile(f"{_START}(?:{'|'.join(map(re.escape, tops))}){_END}")
        self._real_paths: dict[str, str] = {}

    def text(self, text: str) -> str:
        text = self._top_in_text.sub(lambda match: mirrored(match[0], self._base), text)
        return _ANY_PATH.sub(self._through_link, text)

    def content(self, data: bytes) -> bytes:
        """A file's content with its paths moved. A binary file stays as it is."""
        if b"\0" in data:
            return data
        old = data.decode("utf-8", "surrogateescape")
        new = self.text(old)
        if new != old and new.startswith(f"#!{self._base}"):
            new = self._with_working_shebang(new)
        if new != old and " " in self._base:
            new = self._with_quoted_assignments(new)
        return new.encode("utf-8", "surrogateescape")

    def _with_quoted_assignments(self, script: str) -> str:
        """A newer Python's `activate` quotes its folder only if that needs it, which the original did not."""
        assignment = rf"(?m)^([ \t]*(?:export )?\w+=)({re.escape(self._base)}\S*)$"
        return re.sub(assignment, lambda match: match[1] + shlex.quote(match[2]), script)

    def _through_link(self, match: re.Match[str]) -> str:
        """Move a path that reaches a copied folder by another name, as /tmp/app reaches /private/tmp/app."""
        path = match[0]
        if is_within(path, self._base):
            return path
        start = ""
        for name in path.split("/")[1:]:
            start += f"/{name}"
            if start not in self._real_paths:
                self._real_paths[start] = os.path.realpath(start)
            real = self._real_paths[start]
            if any(is_within(real, top) for top in self._tops):
                return mirrored(real, self._base) + path.removeprefix(start)
        return path

    def _with_working_shebang(self, script: str) -> str:
        """The system refuses a long interpreter's path, or one with a space. pip then starts Python in this way."""
        line, _, rest = script.partition("\n")
        if "python" not in os.path.basename(line) or (
            len(line.encode()) < _MAX_SHEBANG_BYTES and " " not in self._base
        ):
            return script
        program, _, options = line.removeprefix(f"#!{self._base}").partition(" ")
        return f"#!/bin/sh\n'''exec' {shlex.quote(self._base + program)} {options} \"$0\" \"$@\"\n' '''\n{rest}"


def holds_paths(file: str, environments: Collection[str], cmake_builds: Collection[str]) -> bool:
    """Whether a file that git ignores, or that was installed, is of a kind that records where the project is."""
    folder, name = os.path.split(file)
    for environment in environments:
        if is_within(file, environment):
            first = file[len(environment) + 1 :].partition(os.sep)[0]
            if first in _ENVIRONMENT_FOLDERS or _ENVIRONMENT_FILES.fullmatch(name):
                return True
    if f"{os.sep}node_modules{os.sep}" in file:
        return os.path.basename(folder) == ".bin" or (folder.endswith("node_modules") and name.startswith("."))
    return name.startswith(".env") or any(is_within(file, build) for build in cmake_builds)
