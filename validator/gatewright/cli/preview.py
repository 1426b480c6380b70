"""`gatewright preview`: its arguments and its output."""

import argparse
import json
from dataclasses import asdict

from gatewright.cli import console
from gatewright.lint.preview import Preview, preview_file
from gatewright.report.formats import REPORT_VERSION
from gatewright.text.terminal import one_line, printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a skill's folder, or a skill, command or agent file")
    parser.add_argument(
        "arguments", nargs="*", metavar="ARGUMENT", help="what is typed after the name; put -- before flags"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def run(args: argparse.Namespace) -> int:
    preview = preview_file(args.path, args.arguments)
    if args.format == "json":
        print(json.dumps({"version": REPORT_VERSION, **asdict(preview)}, indent=2))
    elif preview.loaded:
        _print_text(preview)
    else:
        print(f"Claude Code does not load this {preview.kind}: {one_line(preview.reason)}.")
    return 0 if preview.loaded else 1


def _print_text(preview: Preview) -> None:
    _print_row("Loads as", f"the {preview.kind} {preview.name}")
    _print_row("Started by", _callers(preview))
    _print_row("Listing", preview.listing or "not listed to the model")
    if preview.kind == "agent":
        _print_row("Tools", _tools(preview))
    else:
        _print_row("Approves", _tools(preview))
    for command in preview.shell:
        _print_row("Would run", command)

    body = preview.body or ""
    print()
    print(printable(body.replace("\r\n", "\n")).rstrip("\n"))


def _print_row(label: str, value: str) -> None:
    console.say(f"{label}:".ljust(12) + one_line(value))


def _callers(preview: Preview) -> str:
    callers = []
    if preview.person_may_call:
        callers.append("a person")
    if preview.model_may_call:
        callers.append("the model")
    return " or ".join(callers) or "nobody"


def _tools(preview: Preview) -> str:
    if preview.tools is None:
        return "all"
    return ", ".join(preview.tools) or "none"
