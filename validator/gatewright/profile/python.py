"""Checks and components of a Python project."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from gatewright.profile.draft import ROOT, Draft
from gatewright.profile.project_files import PackageFile, ProjectFiles
from gatewright.profile.python_tools import PythonTools

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements.txt")
# Without --frozen, `uv run` brings the lock file up to date.
_UV_RUN = "uv run --frozen "
_RUNNERS = {"uv.lock": _UV_RUN, "poetry.lock": "poetry run ", "pdm.lock": "pdm run ", "Pipfile": "pipenv run "}


def survey_python(repository: ProjectFiles, folder: PurePosixPath, draft: Draft) -> None:
    tests = repository.files(folder / "tests", "test*.py") + repository.files(folder / "test", "test*.py")
    has_manifest = repository.first_file(folder, *_MANIFESTS) is not None
    if folder == ROOT and (has_manifest or tests):
        draft.components.update(_packages(repository))
    elif has_manifest:
        draft.components.add(folder)
    else:
        return

    tools = PythonTools(repository, folder)
    runner = _runner(repository, folder, tools.pyproject)
    for command, source in _linters(tools):
        draft.add_check(folder, runner + command, source)

    python = f"{runner}python" if runner else "python3"
    pytest_source = tools.evidence("pytest") or _first_to_import(repository, tests, "pytest")
    if pytest_source:
        draft.add_check(folder, f"{python} -m pytest", pytest_source)
        return
    test = _first_to_import(repository, tests, "unittest")
    if test:
        draft.add_check(folder, f"{python} -m unittest discover -s {test.parent.name}", test)


def _linters(tools: PythonTools) -> Iterator[tuple[str, str]]:
    """The command of each linter, formatter and type checker that the project uses, and the evidence for it."""
    source = tools.evidence("ruff")
    if source:
        # `fix` or `fix-only` in any settings file makes a bare `ruff check` rewrite files.
        yield "ruff check --no-fix --no-fix-only .", source
        source = tools.ruff_format_evidence()
        if source:
            yield "ruff format --check .", source

    commands = {
        "black": "black --check .",
        "isort": "isort --check-only .",
        "flake8": "flake8",
        "mypy": "mypy .",
        "pyright": "pyright",
    }
    if tools.mypy_names_its_targets():
        # A path on the command line would override the targets in the settings.
        commands["mypy"] = "mypy"
    for tool, command in commands.items():
        source = tools.evidence(tool)
        if source:
            yield command, source


def _runner(repository: ProjectFiles, folder: PurePosixPath, pyproject: PackageFile) -> str:
    """The prefix that runs a command in the project's environment, such as "poetry run ", or ""."""
    lock_file = repository.first_file(folder, *_RUNNERS)
    if lock_file:
        return _RUNNERS[lock_file.name]
    if pyproject.has_table("tool", "poetry"):
        return _RUNNERS["poetry.lock"]
    for parent in folder.parents:
        is_workspace = repository.manifest(parent / "pyproject.toml").has_table("tool", "uv", "workspace")
        if is_workspace and repository.has_file(parent / "uv.lock"):
            return _UV_RUN
    if pyproject.has_table("tool", "uv"):
        return "uv run "
    return ""


def _first_to_import(repository: ProjectFiles, files: list[PurePosixPath], module: str) -> PurePosixPath | None:
    statement = re.compile(rf"^(import|from) {module}\b", re.MULTILINE)
    return repository.first_containing(files, statement)


def _packages(repository: ProjectFiles) -> list[PurePosixPath]:
    candidates = repository.code_folders(ROOT) + repository.code_folders(ROOT / "src")
    return [folder for folder in candidates if repository.has_file(folder / "__init__.py")]
