"""Where a file that a path fails to find has certainly gone."""

import os

from gatewright.lint.page import Page
from gatewright.lint.paths import MAX_FILES_SEARCHED, files_below
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import near_miss

# Many folders have a file of such a name, so one that is found need not be the one that was meant.
_COMMON_NAME = lazy_pattern(
    r"(?i)(?:skill|readme|index|main|__init__|conftest|licen[cs]e|changelog|claude|agents|package)\..*"
)
# A file in such a folder is a different thing from its namesake outside.
_FOLDER_OF_LOOK_ALIKES = lazy_pattern(r"(?i)example|sample|template|test|fixture|eval|archive|backup|vendor|old\b")
# It needs no quoting in a link or a command.
_PLAIN_PATH = lazy_pattern(r"\w[\w./-]*")


def moved_file(page: Page, relative: str) -> str | None:
    """The full path of the only file that a dead path can mean, or None if there is any doubt."""
    written_folder, name = os.path.split(relative)
    if not name or has_common_name(name):
        return None
    top = page.unit.folder if page.unit.kind == "skill" else page.unit.folders_above[-1]
    namesakes = _namesakes(page, top, name)
    if len(namesakes) != 1:
        return None

    [found] = namesakes
    folder, found_name = os.path.split(found)
    path = os.path.normpath(os.path.join(top, found))
    if found_name != name or path == page.path or not _PLAIN_PATH.fullmatch(found.lstrip(".")):
        return None
    if not page.unit.files.exists(path) or page.is_ignored_by_skill(path):
        return None
    if is_among_look_alikes(found, relative):
        return None

    # Within a skill, any folder will do. A path that leaves it, or is a project's, may mean some other file.
    named = os.path.normpath(os.path.join(page.folder, relative))
    if page.unit.kind == "skill" and named.startswith(top + os.sep):
        return path
    parts = [part for part in written_folder.split("/") if part not in ("", ".", "..")]
    if parts and all(near_miss(part, folder.split("/")) for part in parts):
        return path
    return None


def _namesakes(page: Page, top: str, name: str) -> list[str]:
    """The paths from `top` of the files with this name. Empty if there are too many files to be sure of them all."""
    if page.unit.kind != "skill" and page.unit.repository:
        return [path_from(top, path) for path in page.project_files(name)]
    files = list(files_below(page.layout, top))
    if len(files) >= MAX_FILES_SEARCHED:
        return []
    ending = f"/{name}".casefold()
    return [file for file in files if f"/{file}".casefold().endswith(ending)]


def is_among_look_alikes(found: str, written: str) -> bool:
    """Whether a file was found among examples, tests or the like, of which the written path says nothing."""
    written_folder = os.path.dirname(written).lower()
    return any(word.lower() not in written_folder for word in _FOLDER_OF_LOOK_ALIKES.findall(os.path.dirname(found)))


def has_common_name(path: str) -> bool:
    return bool(_COMMON_NAME.fullmatch(os.path.basename(path)))


def path_from(folder: str, path: str) -> str:
    return os.path.relpath(path, folder).replace(os.sep, "/")
