import argparse
import json
from dataclasses import asdict

from gatewright.lint.preview import Preview, preview_file
from gatewright.report.formats import REPORT_VERSION
from gatewright.text.terminal import one_line, printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a skill's folder, or a skill, command or agent file")
    parser.add_argument(
        "arguments", nargs="*", metavar="ARGUMENT", help="what is typed after the name; put -- before flags"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")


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
    callers = [
        who for who, may in (("a person", preview.person_may_call), ("the model", preview.model_may_call)) if may
    ]
    rows = [
        ("Loads as", f"the {preview.kind} {preview.name}"),
        ("Started by", " or ".join(callers) or "nobody"),
        ("Listing", preview.listing or "not listed to the model"),
        (
            "Tools" if preview.kind == "agent" else "Approves",
            "all" if preview.tools is None else ", ".join(preview.tools) or "none",
        ),
        *(("Would run", command) for command in preview.shell),
    ]
    for label, value in rows:
        print(f"{label + ':':<12}{one_line(value)}")
    print("\n" + printable((preview.body or "").replace("\r\n", "\n")).rstrip("\n"))
