"""gatewright.yaml: the project's profile and the linter's settings."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from gatewright.errors import UsageError
from gatewright.report.rules import rule_ids
from gatewright.text.globs import matches
from gatewright.text.similar import did_you_mean
from gatewright.text.source import Source, UnreadableError
from gatewright.text.validation import violations
from gatewright.text.yaml_values import KeyPath, Parsed, Position, YamlError, parse_yaml
from gatewright.workflow_registry import VARIANTS, WITH_STOPS, full_name
from gatewright.workflow_validation import workflow_problems

FILE_NAME = "gatewright.yaml"
FORMAT_VERSION = 1

_START: Position = (1, 1)


@dataclass(frozen=True)
class Config:
    """`folder` holds the file, and patterns and paths are relative to it. It is empty when there is no file."""

    folder: str = ""
    project: dict[str, Any] = field(default_factory=dict)
    hosts: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    rules: dict[str, str] = field(default_factory=dict)
    sections: dict[str, list[str]] = field(default_factory=dict)
    workflows: dict[str, Any] = field(default_factory=dict)
    workflow_lines: dict[str, int] = field(default_factory=dict)
    require: dict[str, list[str]] = field(default_factory=dict)
    allowed_keys: tuple[str, ...] = ()
    pedantic: tuple[str, ...] = ()
    """The rules whose minor findings are always wanted."""

    def excludes(self, path: str) -> bool:
        return bool(self.exclude) and any(matches(self._relative(path), pattern) for pattern in self.exclude)

    def required_sections(self, path: str) -> list[str]:
        wanted = [titles for pattern, titles in self.sections.items() if matches(self._relative(path), pattern)]
        return list(dict.fromkeys(title for titles in wanted for title in titles))

    def declares_as_test(self, real_path: str) -> bool:
        """Whether `project.tests` matches a file. Its patterns say nothing of files outside this folder."""
        folder = os.path.join(os.path.realpath(self.folder), "")
        if not real_path.startswith(folder):
            return False
        name = real_path.removeprefix(folder).replace(os.sep, "/")
        return any(matches(name, pattern) for pattern in self.tests)

    def _relative(self, path: str) -> str:
        return path[len(self.folder) :].replace(os.sep, "/").lstrip("/")

    @property
    def plans(self) -> str:
        return str(self.project.get("plans", ".agents/local/plans"))

    @property
    def specs(self) -> str:
        return str(self.project.get("specs", "specs"))

    @property
    def checks(self) -> list[str]:
        return list(self.project.get("checks", []))

    @property
    def setup(self) -> list[str]:
        """The commands that make a fresh worktree ready."""
        return _as_list(self.project.get("setup", []))

    @property
    def tests(self) -> list[str]:
        """Patterns for test files, besides those that are known by their names."""
        return _as_list(self.project.get("tests", []))

    @property
    def test_report(self) -> list[str]:
        """Patterns for the JUnit XML files that the tests write."""
        return _as_list(self.project.get("test-report", []))

    @property
    def requires_proofs(self) -> bool:
        return self.project.get("proofs") == "required"

    @property
    def reviewer_model(self) -> str:
        return str(self.project.get("reviewer-model", ""))

    @property
    def invariants(self) -> list[str]:
        return [invariant["id"] for invariant in self.project.get("invariants", [])]


def _file_exists(folder: str, name: str) -> bool:
    return os.path.exists(os.path.join(folder, name))


class Configs:
    """Finds the nearest configuration above a folder, reading each file once."""

    def __init__(self, has_file: Callable[[str, str], bool] = _file_exists, *, isolated: bool = False) -> None:
        self.isolated = isolated
        """Nothing that the files say of their own checking counts: no configuration, suppression or .gitignore."""
        self._has_file = has_file
        self._by_folder: dict[str, Config] = {}

    def at(self, folder: str) -> Config:
        if folder not in self._by_folder:
            self._by_folder[folder] = self._find(folder)
        return self._by_folder[folder]

    def _find(self, folder: str) -> Config:
        if not self.isolated and self._has_file(folder, FILE_NAME):
            return load_config(os.path.join(folder, FILE_NAME))
        parent = os.path.dirname(folder)
        if parent == folder:
            return Config()
        return self.at(parent)


def nearest_config(folder: str | os.PathLike[str]) -> Config:
    return Configs().at(os.path.abspath(folder))


def load_config(path: str, data: bytes | None = None) -> Config:
    """`data` stands for the file, as it was at some commit. The first problem is raised, with its line."""
    parsed = parse_file(path, data)
    settings = parsed.value if isinstance(parsed.value, dict) else {}
    for position, problem in _problems(parsed, settings):
        raise error_at(path, position, problem)

    lint = settings.get("lint") or {}
    workflows = settings.get("workflows") or {}
    require = settings.get("require") or {}
    return Config(
        folder=os.path.dirname(path),
        project=settings.get("project") or {},
        hosts=tuple(lint.get("hosts", ())),
        exclude=tuple(lint.get("exclude", ())),
        rules=lint.get("rules", {}),
        sections=lint.get("sections", {}),
        workflows=workflows,
        workflow_lines={name: parsed.keys["workflows", name][0] for name in workflows},
        require={name: _as_list(patterns) for name, patterns in require.items()},
        allowed_keys=tuple(lint.get("allowed-keys", ())),
        pedantic=tuple(lint.get("pedantic", ())),
    )


def parse_file(path: str, data: bytes | None = None) -> Parsed:
    """One of Gatewright's own YAML files. A fault is raised with its line."""
    try:
        source = Source.read(path) if data is None else Source.within_limit(path, data)
        if source.is_binary:
            raise error_at(path, _START, "This file is not UTF-8 text. Save it as UTF-8.")
        return _parse_text(source.text)
    except UnreadableError as error:
        raise error_at(path, _START, f"This file {error}.") from None
    except YamlError as error:
        raise error_at(path, error.position, f"This cannot be read as YAML: {error}.") from None


@lru_cache(maxsize=8)
def _parse_text(text: str) -> Parsed:
    """Remembered, since one event of a run reads the profile many times."""
    return parse_yaml(text)


def _problems(parsed: Parsed, settings: dict[str, Any]) -> Iterator[tuple[Position, str]]:
    """Each step takes for granted that those before it found nothing, so only the first problem may be asked for."""
    for key_path, position in parsed.duplicates:
        yield position, f"`{key_path[-1]}` is given twice, so the first would be lost."
    version = settings.get("version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        yield parsed.values.get(("version",), _START), f"Version {version} needs a newer gatewright."
    for violation in violations(parsed.value, "config"):
        positions = parsed.keys if violation.is_about_key else parsed.values
        problem = f"{violation.problem}."
        if violation.suggestion:
            problem += f" Did you mean `{violation.suggestion}`?"
        yield positions.get(violation.path, _START), problem
    for key_path, problem in _problems_beyond_the_schema(settings):
        yield parsed.keys.get(key_path) or parsed.values.get(key_path, _START), problem


def _problems_beyond_the_schema(settings: dict[str, Any]) -> Iterator[tuple[KeyPath, str]]:
    lint = settings.get("lint") or {}
    named_rules: list[tuple[KeyPath, str]] = [(("rules", rule), rule) for rule in lint.get("rules", {})]
    named_rules += [(("pedantic", number), rule) for number, rule in enumerate(lint.get("pedantic", ()))]
    for key_path, rule in named_rules:
        if rule not in rule_ids():
            yield ("lint", *key_path), f"There is no rule `{rule}`. {did_you_mean(rule, rule_ids())}"

    workflows = settings.get("workflows") or {}
    for name, workflow in workflows.items():
        for key_path, problem in workflow_problems(name, workflow["stops"]):
            yield ("workflows", name, *key_path), problem

    # A name that is unlike any known one may be a workflow that another folder of a monorepo declares.
    known = {*workflows, *WITH_STOPS}
    variants = {*VARIANTS, *(full_name(workflow, variant) for variant, workflow in VARIANTS.items())}
    for key in settings.get("require") or ():
        for name in alternatives(key):
            if name in variants:
                continue
            hint = did_you_mean(name, known)
            if re.search(r"[\s,|]", name):
                yield ("require", key), "Join the names of workflows with `or`, as in `feature or bugfix`."
            elif name not in known and hint:
                yield ("require", key), f"There is no workflow `{name}`. {hint}"


def alternatives(key: str) -> tuple[str, ...]:
    """The workflows that a key of `require` names, as in "feature or bugfix"."""
    return tuple(re.split(r"(?i)\s+or\s+", key.strip()))


def _as_list(patterns: str | list[str]) -> list[str]:
    if isinstance(patterns, str):
        return [patterns]
    return patterns


def error_at(path: str, position: Position, problem: str) -> UsageError:
    line, column = position
    return UsageError(f"{path}:{line}:{column}: {problem}".rstrip())
