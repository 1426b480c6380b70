"""Runs `gatewright check` for the workflows, and finds the project's profile.

This is slow to import, so the hook does so only at a stop or when a document has been written.
"""

from collections.abc import Sequence
from pathlib import Path

from gatewright.config import Config, nearest_config
from gatewright.deadline import TimeLimit, TooSlowError
from gatewright.documents.document import Document
from gatewright.documents.kinds import KINDS
from gatewright.documents.project import project_root
from gatewright.documents.run import findings_in, open_document
from gatewright.documents.strict import strict_problems
from gatewright.errors import GatewrightError
from gatewright.report.finding import Finding, in_order
from gatewright.report.policy import apply_levels
from gatewright.report.sections import require_sections
from gatewright.workflow.repository import Repository

_ERRORS_SHOWN = 12


def profile_root(repository: Repository) -> Path:
    """The folder that the profile's paths start from."""
    return project_root(Path(repository.start)) or Path(repository.top)


def load_profile(repository: Repository) -> Config:
    return nearest_config(profile_root(repository))


def check_file(path: str) -> tuple[str, list[str]]:
    """The document's kind, and a line for each error."""
    try:
        kind, findings = findings_in(open_document(path))
    except GatewrightError as error:
        return "plan", [f"{Path(path).name}: {error}"]
    return kind, _error_lines(findings)


def check_reply(repository: Repository, text: str) -> tuple[str, list[str]]:
    """The same for a document that the agent gave in the chat."""
    kind, findings = findings_in(open_document("reply", profile_root(repository), text))
    return kind, _error_lines(findings)


def check_at_stop(
    document: Document, kind: str, sections: list[str], earlier: Sequence[Document], rule_levels: dict[str, str]
) -> list[str]:
    """A line for each error. Unlike `check`, this heeds no suppression, and lets no warnings crowd out an error."""
    try:
        with TimeLimit():
            findings = list(KINDS[kind].check(document, earlier, repairing=False))
            findings += require_sections(document.markdown, sections)
            unread = [f"{document.source.path}:{line}: {reason}" for line, reason in strict_problems(document, kind)]
    except TooSlowError as problem:
        return [f"{document.source.path} {problem}. Shorten it."]
    return _error_lines(in_order(apply_levels(findings, rule_levels))) + unread[:_ERRORS_SHOWN]


def request_to_mend(errors: list[str]) -> str:
    return "\n".join(["Gatewright: mend these before you show the document.", *errors])


def _error_lines(findings: list[Finding]) -> list[str]:
    errors = [finding for finding in findings if finding.severity == "error"]
    lines = []
    for error in errors[:_ERRORS_SHOWN]:
        lines.append(f"{error.path}:{error.line}: [{error.rule}] {error.message} {error.help}")
    if len(errors) > _ERRORS_SHOWN:
        lines.append(f"and {len(errors) - _ERRORS_SHOWN} more")
    return lines
