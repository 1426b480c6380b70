"""The documents that are open in the editor, and the findings in each."""

import os
from pathlib import Path

from gatewright.config import nearest_config
from gatewright.documents.document import Document
from gatewright.documents.kinds import ANY_PLAN, kind_of
from gatewright.documents.project import Project, project_root
from gatewright.documents.run import findings_in
from gatewright.lint.linter import Linter
from gatewright.lint.unit import Unit
from gatewright.report.finding import Finding
from gatewright.text.source import Source


class OpenDocuments:
    """The editor's text of each open file. What was read from other files is kept between keystrokes."""

    def __init__(self) -> None:
        self.texts: dict[str, bytes] = {}
        self.linter = Linter()

    def reread(self) -> None:
        """Forget what was read from the disk, which may have changed."""
        self.linter = Linter(texts=self.texts)

    def edit(self, path: str, text: str) -> None:
        was_open = path in self.texts
        self.texts[path] = text.encode("utf-8", "replace")
        # A manifest decides what every other file is, so an edit to one outdates everything.
        if was_open and ".claude-plugin" not in path:
            self.linter.workspace.put(path, self.texts[path])
        else:
            self.reread()

    def close(self, path: str) -> None:
        self.texts.pop(path, None)
        self.reread()

    def source(self, path: str) -> Source:
        return Source(path, self.texts[path])

    def findings(self, path: str) -> list[Finding]:
        place = self.linter.workspace.layout.place_or_skill(path)
        if place:
            found = self.linter.lint(place)
            return [finding for finding in found if not finding.minor and os.path.abspath(finding.path) == path]

        document = self.document(path)
        if not document:
            return []
        _, findings = findings_in(document)
        return findings

    def unit(self, path: str) -> Unit | None:
        """The file as lint reads it. For a bundled file, that is its skill."""
        place = self.linter.workspace.layout.place_or_skill(path)
        if not place:
            return None
        return self.linter.unit(place)

    def document(self, path: str) -> Document | None:
        """The file as a plan or a spec. None for other Markdown, such as a README."""
        file = Path(path)
        if file.suffix != ".md" or not self.texts[path].strip():
            return None

        repository = Project(project_root(file.parent) or Path.cwd())
        repository.unsaved = {Path(name): text for name, text in self.texts.items()}
        source = Source.within_limit(path, self.texts[path])
        document = Document(source, file, repository, nearest_config(repository.root))
        if _is_in_plans_or_specs(file, document) or kind_of(document) is not ANY_PLAN:
            return document
        return None


def _is_in_plans_or_specs(file: Path, document: Document) -> bool:
    root = document.project.root
    for folder in (document.config.plans, document.config.specs):
        if file.is_relative_to(root / folder):
            return True
    folders_below_root = file.parent.parts[len(root.parts) :]
    return "plans" in folders_below_root
