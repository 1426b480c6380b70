"""`gatewright tickets`: previews a task list as GitHub issues, or creates them."""

import argparse
import os
import sys
from pathlib import Path

from gatewright.cli import console
from gatewright.documents.document import Document
from gatewright.documents.run import findings_in, open_document
from gatewright.documents.tickets import Drafts, file_issues
from gatewright.errors import GatewrightError, RefusedError
from gatewright.report.finding import Report
from gatewright.report.formats import render
from gatewright.report.style import wants_colour
from gatewright.text.terminal import counted, one_line, printable
from gatewright.workflow.plans.issues import note_issues
from gatewright.workflow.plans.keeping import keep, plan_with_text
from gatewright.workflow.plans.task_lists import Plan, find_plan
from gatewright.workflow.repository import Repository


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "document", nargs="?", default="-", metavar="TASKS", help="a task list (default: standard input)"
    )
    parser.add_argument("--create", action="store_true", help="create the issues (default: only show them)")
    parser.add_argument("--repo", metavar="OWNER/NAME", help="default: the one that gh finds for the repository")
    parser.add_argument("--root", type=Path, metavar="DIR", help="the repository (default: the document's own)")


def run(args: argparse.Namespace) -> int:
    document = open_document(args.document, args.root)
    _, findings = findings_in(document, "tasks")
    report = Report(findings, 1)
    if report.errors:
        print(render(report, colour=wants_colour(sys.stdout)))
        raise RefusedError("No issue is made from a task list with errors.")
    if args.create:
        with console.progress("Asking GitHub"):
            _create(document, args.repo)
    else:
        _preview(document)
    return 0


def _create(document: Document, repository: str | None) -> None:
    numbers = {}
    try:
        for filed in file_issues(document, repository):
            numbers[filed.title] = filed.number
            state = "Created" if filed.is_new else "Exists "
            console.say(f"{state} #{filed.number} {one_line(filed.title)}")
    finally:
        if numbers:
            _note(document, numbers, repository or "")


def _note(document: Document, numbers: dict[str, int], github_repository: str) -> None:
    """So that each task's pull request can close its issue."""
    repository = Repository(str(document.project.root))
    if not repository.has_git:
        return
    try:
        plan = _plan_of(repository, document)
        name = note_issues(repository, plan, numbers, github_repository) if plan else ""
    except (OSError, GatewrightError) as error:
        console.remark(f"The numbers were not noted, so no pull request will close these: {error}")
        return
    if name:
        message = f"Commit {name} with the plan, so that a task's pull request closes its issue from any clone."
        console.remark(message)


def _plan_of(repository: Repository, document: Document) -> Plan | None:
    if document.path:
        return find_plan(repository, str(document.path))
    if not plan_with_text(repository, document.text):
        console.remark(keep(repository, document.text, os.environ.get("CLAUDE_CODE_SESSION_ID", "")))
    return plan_with_text(repository, document.text)


def _preview(document: Document) -> None:
    drafts = Drafts(document)
    for task in drafts.tasks:
        print(printable(f"=== {task.title}\n\n{drafts.body(task, {})}"))
    issues = counted(len(drafts.tasks), "issue")
    print(f"This is a preview of {issues}. Add --create to make those that do not exist.")
