"""Evidence that a Python project uses a tool: its settings, or a dependency on it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from gatewright.profile.draft import ROOT
from gatewright.profile.project_files import ProjectFiles

_SETTINGS_FILES = {
    "ruff": ("ruff.toml", ".ruff.toml"),
    "isort": (".isort.cfg",),
    "flake8": (".flake8",),
    "mypy": ("mypy.ini", ".mypy.ini"),
    "pyright": ("pyrightconfig.json",),
    "pytest": ("pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py"),
}
# The keys in pyproject.toml of lists of requirements, and of tables that hold a list for each group.
_REQUIREMENT_LISTS = (
    ("project", "dependencies"),
    ("tool", "uv", "dev-dependencies"),
)
_REQUIREMENT_GROUPS = (
    ("dependency-groups",),
    ("project", "optional-dependencies"),
    ("tool", "pdm", "dev-dependencies"),
)
_REQUIREMENT_NAME = re.compile(r"[\w.-]+")
_RUFF_FORMAT_OUTSIDE_COMMENT = re.compile(r"^[^#\n]*\bruff[- ]format\b", re.MULTILINE)


class PythonTools:
    """The tools of the Python project in one folder."""

    def __init__(self, repository: ProjectFiles, folder: PurePosixPath) -> None:
        self.repository = repository
        self.folder = folder
        self.pyproject = repository.manifest(folder / "pyproject.toml")
        self.shared_settings = [repository.manifest(folder / name) for name in ("setup.cfg", "tox.ini")]
        self.files_by_dependency: dict[str, PurePosixPath] = {}
        self._add_dependencies(self.pyproject.path, self._pyproject_requirements())
        for path in self._requirements_files():
            text = repository.text(path) or ""
            self._add_dependencies(path, text.splitlines())

    def evidence(self, tool: str) -> str | None:
        """The file or setting which shows that the project uses a tool, if there is one."""
        settings_file = self.repository.first_file(self.folder, *_SETTINGS_FILES.get(tool, ()))
        if settings_file:
            return str(settings_file)
        if self.pyproject.has_table("tool", tool):
            return f"{self.pyproject.path}: [tool.{tool}]"
        for settings in self.shared_settings:
            for section in (tool, f"tool:{tool}"):
                if settings.has_table(section):
                    return f"{settings.path}: [{section}]"
        if tool in self.files_by_dependency:
            return f"{self.files_by_dependency[tool]}: depends on {tool}"
        return None

    def ruff_format_evidence(self) -> str | None:
        """Evidence that ruff formats the project. Many lint with ruff and format with something else, or nothing."""
        if self.pyproject.has_table("tool", "ruff", "format"):
            return f"{self.pyproject.path}: [tool.ruff.format]"
        for name in _SETTINGS_FILES["ruff"]:
            if self.repository.manifest(self.folder / name).has_table("format"):
                return f"{self.folder / name}: [format]"
        automation = [
            self.folder / ".pre-commit-config.yaml",
            self.folder / "Makefile",
            self.folder / "justfile",
            ROOT / ".pre-commit-config.yaml",
            *self.repository.files(ROOT / ".github/workflows"),
        ]
        path = self.repository.first_containing(automation, _RUFF_FORMAT_OUTSIDE_COMMENT)
        if path:
            return str(path)
        return None

    def mypy_names_its_targets(self) -> bool:
        """Whether mypy's settings say what it is to check."""
        own_settings = [self.repository.manifest(self.folder / name) for name in _SETTINGS_FILES["mypy"]]
        keys = set(self.pyproject.table("tool", "mypy"))
        for settings in own_settings + self.shared_settings:
            keys.update(settings.table("mypy"))
        return any(key in keys for key in ("files", "packages", "modules"))

    def _add_dependencies(self, path: PurePosixPath, requirements: Iterable[str]) -> None:
        for requirement in requirements:
            name = _REQUIREMENT_NAME.match(requirement.strip())
            if name:
                self.files_by_dependency[name[0].lower()] = path

    def _pyproject_requirements(self) -> Iterator[str]:
        pyproject = self.pyproject
        for list_keys in _REQUIREMENT_LISTS:
            yield from pyproject.strings(*list_keys)
        for table_keys in _REQUIREMENT_GROUPS:
            for group in pyproject.table(*table_keys):
                yield from pyproject.strings(*table_keys, group)
        # Poetry has tables whose keys are the names.
        yield from pyproject.table("tool", "poetry", "dev-dependencies")
        for group in pyproject.table("tool", "poetry", "group"):
            yield from pyproject.table("tool", "poetry", "group", group, "dependencies")

    def _requirements_files(self) -> list[PurePosixPath]:
        return [
            *self.repository.files(self.folder, "*requirements*.txt"),
            *self.repository.files(self.folder, "Pipfile"),
            *self.repository.files(self.folder / "requirements", "*.txt"),
        ]
