"""Finds the rule files, the design and security documents, and the folders of plans and specs."""

from pathlib import Path, PurePosixPath

from gatewright.profile.draft import ROOT
from gatewright.profile.project_files import ProjectFiles

_AGENT_RULES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_OTHER_AGENT_RULES = (".claude/CLAUDE.md", ".github/copilot-instructions.md", ".cursorrules")
_RULE_FOLDERS = (".claude/rules", ".agents/rules", ".cursor/rules")
_DOCUMENT_FOLDERS = (".", "docs", "doc", ".github", "docs/security", "specs")
_PROSE_SUFFIXES = {"", ".md", ".mdc", ".rst", ".adoc", ".txt"}
_PLAN_FOLDERS = ("plans", "docs/plans", ".agents/plans", ".agents/local/plans", ".claude/plans")
_SPEC_FOLDERS = ("specs", "docs/specs", "adr", "adrs", "docs/adr", "docs/adrs", "doc/adr", "docs/decisions")


def find_documents(repository: ProjectFiles) -> dict[str, str | list[str]]:
    """The profile's keys that name documents. A key is left out if the repository has no such document."""
    threat_models = _documents_named(repository, "threat-model", "threatmodel", "threats")
    found: dict[str, str | list[str]] = {"rules": _rule_files(repository)}
    designs = _documents_named(repository, "design", "architecture")
    if designs:
        found["design"] = designs[0]
    if len(threat_models) == 1:
        found["threat-model"] = threat_models[0]
    else:
        found["threat-model"] = threat_models
    found["plans"] = _document_folder(repository, _PLAN_FOLDERS)
    found["specs"] = _document_folder(repository, _SPEC_FOLDERS)
    return {key: value for key, value in found.items() if value}


def _rule_files(repository: ProjectFiles) -> list[str]:
    """The files that tell an agent or a contributor how to work in the repository."""
    names = [*_AGENT_RULES, *_OTHER_AGENT_RULES, *_documents_named(repository, "contributing")]
    candidates = [ROOT / name for name in names]
    for name in _RULE_FOLDERS:
        for folder in _with_subfolders(repository, ROOT / name):
            candidates += repository.files(folder, "*.md")
            candidates += repository.files(folder, "*.mdc")
    for folder in repository.project_folders():
        candidates += [folder / name for name in _AGENT_RULES]

    # CLAUDE.md is often a link to AGENTS.md, and the rules need reading only once.
    by_real_path: dict[Path, str] = {}
    for path in candidates:
        if repository.has_file(path):
            real_path = (repository.root / path).resolve()
            by_real_path.setdefault(real_path, str(path))
    return list(by_real_path.values())


def _documents_named(repository: ProjectFiles, *stems: str) -> list[str]:
    """The documents in the usual folders that have one of these names, in the order of the names."""
    documents = []
    for folder in _DOCUMENT_FOLDERS:
        documents += [path for path in repository.files(ROOT / folder) if _is_prose(path)]
    found = []
    for stem in stems:
        found += [str(path) for path in documents if path.stem.lower().replace("_", "-") == stem]
    return found


def _document_folder(repository: ProjectFiles, names: tuple[str, ...]) -> str:
    """The first of these folders that exists and is meant for documents, or ""."""
    for name in names:
        folder = ROOT / name
        if folder not in repository.folders(folder.parent):
            continue
        files = []
        for inner in _with_subfolders(repository, folder):
            files += repository.files(inner)
        # A `specs` folder with no prose in it holds tests or API schemas.
        if not files or any(_is_prose(path) for path in files):
            return name
    return ""


def _with_subfolders(repository: ProjectFiles, folder: PurePosixPath) -> list[PurePosixPath]:
    return [folder, *repository.folders(folder)]


def _is_prose(path: PurePosixPath) -> bool:
    return path.suffix.lower() in _PROSE_SUFFIXES
