"""`gatewright test`: its arguments and its output."""

import argparse
import os
import shutil
from pathlib import Path

from gatewright.cli import console
from gatewright.cli.interruption import clearing_up_on_signals
from gatewright.errors import NothingToCheckError, UsageError
from gatewright.guards.cases import FILE_NAME, read_suite
from gatewright.guards.drafting import draft
from gatewright.guards.formats import FORMATS
from gatewright.guards.playing import play
from gatewright.guards.setup import find_project
from gatewright.rig.client import OLDEST_SUPPORTED, Client, find_client
from gatewright.text.terminal import counted, one_line


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help=f"default: the project's {FILE_NAME}")
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    parser.add_argument("--init", action="store_true", help="draft the file from the project's rules, hooks and skills")
    parser.add_argument("--client", metavar="PROGRAM", help="another Claude Code than the `claude` on the PATH")
    parser.add_argument("--project", type=Path, metavar="DIR", help="default: the one that holds FILE")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too, such as a hook that crashed")


@clearing_up_on_signals()
def run(args: argparse.Namespace) -> int:
    project = _project(args.project, args.file)
    file = args.file or _default_file(project)
    if args.init:
        return _write_draft(project, file)
    if not file.exists():
        raise NothingToCheckError(f"There is no {file}. To draft one, run `gatewright test --init`.")
    suite = read_suite(file, project)
    client = _client(args.client)

    announce = console.say if args.format == "text" else console.remark
    announce(
        f"Playing {counted(len(suite.cases), 'case')} in Claude Code {client.version}, with a scripted model. "
        "The project's hooks do run. No case's call does."
    )
    with console.progress("Playing the cases"):
        report = play(suite, project, client)
    show = console.say if args.format == "text" else print
    show(FORMATS[args.format](report, str(file)))

    if not all(result.passed for result in report.results):
        return 1
    if args.strict and (report.notes or any(result.notes for result in report.results)):
        return 1
    return 0


def _project(given: Path | None, file: Path | None) -> Path:
    here = Path.cwd().resolve()
    if given:
        if not given.is_dir():
            raise UsageError(f"{given} is not a folder.")
        project = given.resolve()
    elif file:
        project = find_project(file.absolute().parent.resolve()) or find_project(here) or here
    else:
        project = find_project(here) or here
    if project == Path.home().resolve():
        raise UsageError("This is your home, whose .claude a test never loads. Run it in a project.")
    return project


def _default_file(project: Path) -> Path:
    here = Path.cwd().resolve()
    if here == project or (here.is_relative_to(project) and Path(FILE_NAME).exists()):
        return Path(FILE_NAME)
    return project / FILE_NAME


def _write_draft(project: Path, file: Path) -> int:
    text, case_count, gaps = draft(project)
    try:
        with open(file, "x", encoding="utf-8", newline="\n") as new_file:
            new_file.write(text)
    except FileExistsError:
        raise UsageError(
            f"{file} is there already, and was left as it is. For a fresh draft, run `gatewright test --init NEW-FILE`."
        ) from None
    console.say(
        one_line(f"Wrote {file} with {counted(case_count, 'case')}. Read it, add your own, and run `gatewright test`.")
    )
    for gap in gaps:
        console.say(one_line(gap))
    return 0


def _client(given: str | None) -> Client:
    program = None
    if given:
        program = shutil.which(os.path.expanduser(given))
        if not program:
            raise UsageError(f"{given} is not a program. Give --client the path of a `claude`.")
        program = os.path.abspath(program)
    client = find_client(program)
    if not client:
        raise UsageError(
            "There is no `claude` on the PATH. Install Claude Code, which needs no account for this, or give --client."
        )
    if not client.version:
        raise UsageError(f"{client.program} does not say which Claude Code it is. Try it with --version.")
    if client.is_too_old:
        raise UsageError(f"Claude Code {client.version} is too old. `test` needs {OLDEST_SUPPORTED} or later.")
    return client
