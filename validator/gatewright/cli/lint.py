"""`gatewright lint`: its arguments, and the writing of repairs and diffs."""

import argparse
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial

from gatewright.atomic import write_atomically
from gatewright.cli import console
from gatewright.cli.reporting import add_report_options, show
from gatewright.errors import NothingToCheckError, UsageError
from gatewright.hosts import HOST_TITLES
from gatewright.lint.run import lint_paths
from gatewright.report.finding import Report
from gatewright.report.style import is_capable_terminal
from gatewright.text.source import MAX_BYTES, Source
from gatewright.text.terminal import counted, printable

_ABOUT_HOST = "the coding agent to check for; repeatable (default: claude-code)"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", default=["."], help="a folder, a file or - (default: here)")
    parser.add_argument("--stdin-filename", metavar="PATH", help="where the text on standard input is taken to lie")
    parser.add_argument("--host", action="append", choices=HOST_TITLES, help=_ABOUT_HOST)
    add_report_options(parser)
    parser.add_argument("--errors-only", "--quiet", "-q", action="store_true", help="count warnings, and show none")
    parser.add_argument("--pedantic", action="store_true", help="also warn of minor faults, which do little harm")
    parser.add_argument("--isolated", action="store_true", help="ignore configuration, suppressions and .gitignore")
    parser.add_argument("--all", action="store_true", help="show each finding in full, repeats too")
    parser.add_argument("--unsafe-fixes", action="store_true", help="also repairs that grant, or change what loads")
    parser.add_argument("--diff", action="store_true", help="show the repairs, and write nothing")
    parser.add_argument("--base", metavar="REF", help="only what is new since REF, and mentions of what was removed")
    parser.add_argument("--baseline", metavar="FILE", help="leave out the findings recorded in FILE")
    parser.add_argument("--write-baseline", action="store_true", help="record today's findings in that FILE")


def run(args: argparse.Namespace) -> int:
    if args.write_baseline and not args.baseline:
        raise UsageError("--write-baseline needs --baseline FILE.")
    if args.write_baseline and args.base is not None:
        raise UsageError("A baseline records every finding, so --write-baseline cannot go with --base.")

    lint: Callable[..., tuple[Report, dict[str, bytes]]] = lint_paths
    if args.base is not None:
        # Imported here, so that a run without --base starts faster.
        from gatewright.lint.change.run import lint_change

        lint = partial(lint_change, args.base)

    progress = console.FileCounter().update if is_capable_terminal(sys.stderr) else None
    piped = _read_stdin(args)
    try:
        report, repaired = lint(
            list(piped) or args.paths,
            args.host or (),
            repair=args.fix or args.diff,
            unsafe_fixes=args.unsafe_fixes,
            isolated=args.isolated,
            pedantic=args.pedantic,
            progress=progress,
            texts=piped,
        )
    except NothingToCheckError:
        show(Report([], 0), args)  # whatever reads the output still gets a report
        raise

    if args.diff:
        for path, content in repaired.items():
            _print_diff(path, _original(path, piped), content)
        print(f"Checked {counted(report.files, 'file')}: --fix would change {len(repaired)}.", file=sys.stderr)
        if not report.passed(strict=args.strict):
            print("Some faults have no certain repair. Run without --diff to see them.", file=sys.stderr)
            return 1
        return 1 if repaired else 0

    if piped and args.fix:
        # Standard output carries the repaired text, so the report goes to standard error.
        sys.stdout.buffer.write(_repaired_stdin(args.stdin_filename, piped, repaired))
        with redirect_stdout(sys.stderr):
            return _show_report(report, args)

    for path, content in repaired.items():
        write_atomically(path, content)
    return _show_report(report, args)


def _read_stdin(args: argparse.Namespace) -> dict[str, bytes]:
    """The text on standard input under the path that it is given. Empty if the arguments ask for none."""
    if not args.stdin_filename:
        if "-" in args.paths:
            raise UsageError("`-` needs --stdin-filename PATH, since a coding agent judges a file by where it lies.")
        return {}
    if args.paths not in (["-"], ["."]):
        raise UsageError("With --stdin-filename, the only PATH is `-`.")
    return {args.stdin_filename: sys.stdin.buffer.read(MAX_BYTES + 1)}


def _original(path: str, piped: dict[str, bytes]) -> bytes:
    """A file's content before the repairs."""
    for name, text in piped.items():
        if _is_same_file(path, name):
            return text
    return Source.read(path).data


def _repaired_stdin(name: str, piped: dict[str, bytes], repaired: dict[str, bytes]) -> bytes:
    for path, content in repaired.items():
        if _is_same_file(path, name):
            return content
    return piped[name]


def _is_same_file(path: str, other: str) -> bool:
    return os.path.realpath(path) == os.path.realpath(other)


def _show_report(report: Report, args: argparse.Namespace) -> int:
    if args.baseline:
        # Imported here, so that a run without a baseline starts faster.
        from gatewright.report.baseline import without_baseline, write_baseline

        if args.write_baseline:
            write_baseline(args.baseline, report)
            print(f"Wrote {counted(len(report.findings), 'finding')} to {printable(args.baseline)}.", file=sys.stderr)
        report = without_baseline(args.baseline, report)
    if args.errors_only:
        report = report.errors_only()
    return show(report, args, brief=not args.all)


def _print_diff(path: str, before: bytes, after: bytes) -> None:
    # Imported here, so that a run without --diff starts faster.
    from difflib import diff_bytes, unified_diff

    name = path.lstrip("/").encode("utf-8", "surrogateescape")
    old_lines = before.splitlines(keepends=True)
    new_lines = after.splitlines(keepends=True)
    for line in diff_bytes(unified_diff, old_lines, new_lines, b"a/" + name, b"b/" + name):
        if not line.endswith(b"\n"):
            line += b"\n\\ No newline at end of file\n"
        if sys.stdout.isatty():
            print(printable(line.decode("utf-8", "replace").rstrip("\r\n")))
        else:
            # A pipe gets the exact bytes, so that `git apply` takes them.
            sys.stdout.buffer.write(line)
