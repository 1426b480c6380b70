"""Reads the JUnit XML files that a command wrote, for the runners that cannot be asked for a report.

Its libraries are slow to import and few projects name a report, so they are imported only for one that does.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from xml.parsers import expat

from gatewright.runners.results import Report

if TYPE_CHECKING:
    from junitparser import TestCase

_MAX_BYTES = 50 << 20
# Some runners call every exception a failure, and tell them apart only by the type.
_OTHER_EXCEPTION = re.compile(r"(?i)(?!.*(?:assert|expect|fail|compar))[\w.:\\]*(?:Error|Exception)")

Stamps = dict[Path, tuple[int, int, int]]


class UnreadableError(Exception):
    """A file is no JUnit report, or not one that is safe to read."""


def stamps(root: str, patterns: Sequence[str]) -> Stamps:
    """For each file that matches, what changes when it is written."""
    if not patterns:
        return {}
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.NODIR
    found = {}
    for name in sorted(glob.glob(list(patterns), root_dir=root, flags=flags)):
        path = Path(root, name)
        if path.is_file():
            stat = path.stat()
            found[path] = (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino)
    return found


def read_file(path: Path) -> Report:
    from junitparser import JUnitXml, JUnitXmlError

    try:
        if os.path.getsize(path) > _MAX_BYTES:
            raise UnreadableError(f"it is larger than {_MAX_BYTES >> 20} MB")
        data = path.read_bytes()
        _refuse_entities(data)
        cases = [(suite.name, case) for suite in JUnitXml.fromstring(data) for case in suite]
    except (OSError, ValueError, LookupError, SyntaxError, RecursionError, expat.ExpatError, JUnitXmlError) as error:
        raise UnreadableError(str(error)) from error
    report = Report()
    for suite_name, case in cases:
        _add(report, case.classname or suite_name or "", case)
    return report


def _refuse_entities(data: bytes) -> None:
    """An entity can stand for another file, or for gigabytes of text."""

    def refuse(*_: object) -> None:
        raise UnreadableError("it declares an entity")

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = refuse
    parser.Parse(data, True)


def _add(report: Report, group: str, case: "TestCase") -> None:
    from junitparser import Error, Failure

    name = "::".join(filter(None, [group, case.name]))
    failures = [result for result in case.result if isinstance(result, Failure | Error)]
    if not failures:
        report.add(name, "skipped" if case.is_skipped else "passed")
        return
    failure = failures[0]
    heading = ": ".join(filter(None, [failure.type, failure.message]))
    message = f"{heading}\n{failure.text or ''}".strip()
    if isinstance(failure, Error) or _OTHER_EXCEPTION.fullmatch(failure.type or ""):
        report.add(name, "errored", message)
    else:
        report.add(name, "failed", message)
