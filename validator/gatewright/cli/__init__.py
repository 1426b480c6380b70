"""Arguments and printing. Each command is a module with `configure(parser)` and `run(args)`, imported on use."""

import io
import os
import re
import sys

from gatewright import __version__
from gatewright.cli.commands import COMMANDS
from gatewright.cli.console import complain
from gatewright.cli.parsers import is_projects_workflow, parser_of
from gatewright.errors import GatewrightError, UsageError
from gatewright.report.unreadable import unreadable_message
from gatewright.text.source import UnreadableError
from gatewright.workflow_registry import HELD

_NOT_RESERVED = ("completion", "drop-plan", "help", "run", "save-plan", "test")
_PASS_ON_TO_THE_CLIENT = ("run",)


def run(argv: list[str]) -> int:
    _configure_output()
    try:
        status = _run_command(argv)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except UnreadableError as error:
        complain(unreadable_message(error))
        return error.status
    except GatewrightError as error:
        complain(str(error))
        return error.status
    except OSError as error:
        complain(str(error))
        return 2
    except ImportError as error:  # as when a private copy has outlived the Python that it was made for
        cure = "Install the package again, and run its `gatewright install`."
        complain(f"this Python cannot load a library ({error}). {cure}")
        return 2
    except KeyboardInterrupt:
        return 130
    return status


def _run_command(argv: list[str]) -> int:
    if not argv or argv[0] == "-h" or _is_option(argv[0], "--help"):
        argv = ["help"]
    name = argv[0]
    if _is_option(name, "--version"):
        print(f"gatewright {__version__}")
        return 0

    is_built_in = name in COMMANDS and name not in HELD and not _is_verb_of_older_workflow(argv)
    if not is_built_in and name not in HELD and not is_projects_workflow(name):
        from gatewright.cli.help import no_such_command  # only a mistake needs it

        raise UsageError(no_such_command(name))

    passed_on = None
    if not is_built_in:
        argv = _with_remark_apart(argv)
    elif name in _PASS_ON_TO_THE_CLIENT and "--" in argv:
        passed_on = argv[argv.index("--") + 1 :]
        argv = argv[: argv.index("--")]
    arguments = parser_of(name, is_workflow=not is_built_in).parse_all(argv[1:])
    if passed_on is not None:
        arguments.passed_on = passed_on
    status: int = arguments.run_command(arguments)
    return status


def _is_option(word: str, option: str) -> bool:
    """It may be cut short, as any command's options may."""
    return len(word) > len("--") and option.startswith(word)


def _is_verb_of_older_workflow(argv: list[str]) -> bool:
    """A team may have named a workflow before Gatewright had a command of that name, and it keeps its verbs."""
    if argv[0] not in _NOT_RESERVED or len(argv) < 2:
        return False
    from gatewright.workflow.commands.verbs import VERBS  # most commands need not wait for this

    return _with_remark_apart(argv)[1] in VERBS and is_projects_workflow(argv[0])


def _with_remark_apart(argv: list[str]) -> list[str]:
    """In `feature approve, looks good` the shell leaves the comma on the verb."""
    if len(argv) < 2:
        return argv
    return [argv[0], *re.split("(?=[,:])", argv[1], maxsplit=1), *argv[2:]]


def _configure_output() -> None:
    # Windows would write a pipe or a file in a local code page, which no reader of ours expects.
    encoding = "utf-8" if os.name == "nt" else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
