"""Checks and components of a Node package."""

import re
from pathlib import PurePosixPath

from gatewright.profile.draft import ROOT, Draft
from gatewright.profile.node_scripts import MANAGERS, only_reports
from gatewright.profile.project_files import PackageFile, ProjectFiles

_LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
# Every name that matches is safe to put in a shell command unquoted.
_CHECK_NAME = re.compile(
    r"(lint|test|check|typecheck|type-check|types|tsc|format|fmt|prettier)"
    r"([:-](check|ci|run|unit|types?|format|lint|js|ts|css))?"
)
_BARE_VITEST = re.compile(r"vitest( --coverage)?")
_SOURCE_FOLDERS = ("src", "lib", "app")


def survey_node(repository: ProjectFiles, folder: PurePosixPath, draft: Draft) -> None:
    if not repository.has_file(folder / "package.json"):
        return
    if folder == ROOT:
        draft.components.update(path for path in repository.code_folders(ROOT) if path.name in _SOURCE_FOLDERS)
    else:
        draft.components.add(folder)

    package = repository.manifest(folder / "package.json")
    scripts = _scripts(package)
    manager = _package_manager(repository, folder)
    for name, body in scripts.items():
        if not _CHECK_NAME.fullmatch(name):
            continue
        command = f"{manager} run {name}"
        if _BARE_VITEST.fullmatch(body):
            # In a terminal it would wait for changes.
            body += " --run"
            if manager == "npm":
                command += " --"
            command += " --run"
        source = f"{package.path}: scripts.{name}"
        if only_reports(name, {**scripts, name: body}):
            draft.add_check(folder, command, source)
        else:
            draft.omissions.append(source)


def _scripts(package: PackageFile) -> dict[str, str]:
    scripts = {}
    for name in package.table("scripts"):
        body = package.get(str, "scripts", name)
        if body:
            scripts[name] = body
    return scripts


def _package_manager(repository: ProjectFiles, folder: PurePosixPath) -> str:
    # A workspace names its manager once, at its root.
    for place in (folder, *folder.parents):
        declared = repository.manifest(place / "package.json").get(str, "packageManager") or ""
        name, _, _version = declared.partition("@")
        if name in MANAGERS:
            return name
        lock_file = repository.first_file(place, *_LOCK_FILES)
        if lock_file:
            return _LOCK_FILES[lock_file.name]
    return "npm"
