import argparse
import os

from gatewright.attest import summary
from gatewright.attest.judging import Attestation, attest
from gatewright.attest.rerun import rerun
from gatewright.cli import console
from gatewright.report.formats import render
from gatewright.text.terminal import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REF", help="what to compare with; default: the remote's default branch")
    parser.add_argument("--rerun", action="store_true", help="run the checks and the proofs again, with your rights")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument("--timeout", type=float, default=3600, metavar="SECONDS", help="per command (default: 3600)")
    parser.add_argument(
        "--format", choices=("text", "json", "markdown", "github"), default="text", help="default: text"
    )


def run(args: argparse.Namespace) -> int:
    result = attest(os.getcwd(), args.base)
    result.is_strict = args.strict
    if args.rerun:
        with console.progress("Running the checks again"):
            rerun(result, _show_progress, args.timeout)
    if args.format == "github":
        _report_to_github(result)
    elif args.format == "markdown":
        print(summary.as_markdown(result))
    elif args.format == "json":
        print(summary.as_json(result))
    else:
        console.say_with_headings(summary.as_text(result))
    return 1 if summary.failures(result) else 0


def _show_progress(text: str) -> None:
    # Each line stands behind a bar, since GitHub's runner takes a line that opens with `::` for a command of its own.
    for line in printable(text).split("\n"):
        console.remark(f"| {line}")


def _report_to_github(result: Attestation) -> None:
    print(render(summary.report_of(result), "github"))
    summary_page = os.environ.get("GITHUB_STEP_SUMMARY")
    if summary_page:
        with open(summary_page, "a", encoding="utf-8", errors="replace") as file:
            print(summary.as_markdown(result), file=file)
