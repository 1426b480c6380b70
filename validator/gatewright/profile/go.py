"""Checks and components of a Go module."""

import re
from pathlib import PurePosixPath

from gatewright.profile.draft import ROOT, Draft
from gatewright.profile.project_files import ProjectFiles

_LINTER_SETTINGS = (".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json")
_GROUPING_FOLDERS = ("cmd", "internal", "pkg")
_MODULE_LINE = re.compile(r"^[ \t]*module\b", re.MULTILINE)


def survey_go(repository: ProjectFiles, folder: PurePosixPath, draft: Draft) -> None:
    manifest = folder / "go.mod"
    text = repository.text(manifest)
    if text is None:
        return
    if not _MODULE_LINE.search(text):
        repository.note(manifest, "has no line that starts with `module`")
        return
    if folder == ROOT:
        draft.components.update(_packages(repository))
    else:
        draft.components.add(folder)

    # gofmt exits with 0 even when it lists files.
    draft.add_check(folder, 'test -z "$(gofmt -l .)"', manifest)
    draft.add_check(folder, "go vet ./...", manifest)
    for place in (folder, *folder.parents):
        settings = repository.first_file(place, *_LINTER_SETTINGS)
        if settings:
            # The settings can turn fixing on.
            draft.add_check(folder, "golangci-lint run --fix=false", settings)
    draft.add_check(folder, "go test ./...", manifest)


def _packages(repository: ProjectFiles) -> list[PurePosixPath]:
    candidates = repository.code_folders(ROOT)
    for name in _GROUPING_FOLDERS:
        candidates += repository.code_folders(ROOT / name)
    return [folder for folder in candidates if repository.files(folder, "*.go")]
