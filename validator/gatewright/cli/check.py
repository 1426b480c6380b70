import argparse
import os
from contextlib import suppress
from pathlib import Path

from gatewright.cli import console
from gatewright.cli.reporting import add_report_options, show
from gatewright.documents.document import Document
from gatewright.documents.kinds import KINDS
from gatewright.documents.run import check_paths
from gatewright.errors import GitError
from gatewright.workflow.plans.keeping import keep
from gatewright.workflow.repository import Repository


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("documents", nargs="+", metavar="DOCUMENT", help="a Markdown file, or - for standard input")
    parser.add_argument("--root", type=Path, metavar="DIR", help="the repository (default: the document's own)")
    parser.add_argument("--kind", choices=KINDS, help="default: known from the headings")
    add_report_options(parser)


def run(args: argparse.Namespace) -> int:
    return show(check_paths(args.documents, args.root, args.kind, fix=args.fix, on_valid=_keep_a_plan), args)


def _keep_a_plan(document: Document, kind: str) -> None:
    """This is how /plan checks its reply, on every host."""
    if kind != "tasks" or document.path:
        return
    repository = Repository(str(document.project.root))
    if repository.has_git:
        with suppress(OSError, GitError):  # as in a sandbox that closes the git folder
            message = keep(repository, document.text, os.environ.get("CLAUDE_CODE_SESSION_ID", ""))
            console.remark(message)
