"""`gatewright tickets`: previews a task list as GitHub issues, or creates them."""

import argparse
from pathlib import Path

from gatewright.documents.document import Document
from gatewright.documents.run import findings_in, open_document
from gatewright.documents.tickets import Drafts, file_issues
from gatewright.errors import RefusedError
from gatewright.report.finding import Report
from gatewright.report.formats import render
from gatewright.text.terminal import counted, one_line, printable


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
        print(render(report))
        raise RefusedError("No issue is made from a task list with errors.")
    if args.create:
        _create(document, args.repo)
    else:
        _preview(document)
    return 0


def _create(document: Document, repository: str | None) -> None:
    for filed in file_issues(document, repository):
        state = "Created" if filed.is_new else "Exists "
        print(f"{state} #{filed.number} {one_line(filed.title)}", flush=True)


def _preview(document: Document) -> None:
    drafts = Drafts(document)
    for task in drafts.tasks:
        print(printable(f"=== {task.title}\n\n{drafts.body(task, {})}"))
    issues = counted(len(drafts.tasks), "issue")
    print(f"This is a preview of {issues}. Add --create to make those that do not exist.")
