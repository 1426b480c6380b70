"""A report as text, JSON or JUnit XML."""

import json
from xml.etree import ElementTree

from gatewright.guards.playing import Report
from gatewright.guards.results import REFUSED, Result
from gatewright.text.terminal import counted, one_line

REPORT_VERSION = 1

_INDENT = " " * 8


def as_text(report: Report, file: str) -> str:
    lines = []
    notes_shown = set()
    for result in report.results:
        if result.passed:
            lines.append(f"ok      {result.case.name}")
            # One broken hook would otherwise be named under every case.
            details = [f"warning: {note}" for note in result.notes if note not in notes_shown]
        else:
            label = "REFUSED" if result.decision == REFUSED else "FAILED "
            lines.append(f"{label} {result.case.name} ({file}:{result.case.line}): {result.summary}")
            details = [*result.reasons, *(f"warning: {note}" for note in result.notes)]
        lines += [_INDENT + detail for detail in details]
        notes_shown.update(result.notes)
    lines += [f"warning: {note}" for note in report.notes if note not in notes_shown]

    counts = _counts(report)
    outcome = f"{counts['passed']} passed, {counts['failed']} failed"
    if counts["refused"]:
        outcome += f", {counts['refused']} refused"
    lines += ["", f"{counted(counts['cases'], 'case')} in Claude Code {report.client.version}: {outcome}."]
    return "\n".join(map(one_line, lines))


def as_json(report: Report, file: str) -> str:
    cases = [
        {
            "name": result.case.name,
            "line": result.case.line,
            "expected": result.expected,
            "got": result.got,
            "passed": result.passed,
            "reasons": result.reasons,
            "warnings": result.notes,
        }
        for result in report.results
    ]
    document = {
        "version": REPORT_VERSION,
        "file": file,
        "client": report.client.version,
        "cases": cases,
        "warnings": report.notes,
        "summary": _counts(report),
    }
    return json.dumps(document, indent=2)


def as_junit(report: Report, file: str) -> str:
    counts = _counts(report)
    totals = {"tests": str(counts["cases"]), "failures": str(counts["failed"]), "errors": str(counts["refused"])}
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, name=f"Claude Code {report.client.version}")
    for result in report.results:
        suite.append(_test_case(result, _for_xml(file)))
    if report.notes:
        ElementTree.SubElement(suite, "system-err").text = _for_xml(*report.notes)
    ElementTree.indent(root)
    # In ASCII it is right whatever the terminal's encoding.
    return ElementTree.tostring(root, encoding="unicode").encode("ascii", "xmlcharrefreplace").decode("ascii")


FORMATS = {"text": as_text, "json": as_json, "junit": as_junit}


def _test_case(result: Result, file: str) -> ElementTree.Element:
    case = result.case
    element = ElementTree.Element("testcase", name=_for_xml(case.name), classname=file, file=file, line=str(case.line))
    if not result.passed:
        tag = "error" if result.decision == REFUSED else "failure"
        ElementTree.SubElement(element, tag, message=_for_xml(result.summary)).text = _for_xml(
            *result.reasons, *result.notes
        )
    if result.notes:
        ElementTree.SubElement(element, "system-err").text = _for_xml(*result.notes)
    return element


def _for_xml(*lines: str) -> str:
    """XML cannot hold control characters, halves of a surrogate pair, or the last two characters of the first plane."""
    text = "\n".join(map(one_line, lines)).encode("utf-8", "replace").decode("utf-8")
    return text.replace("\ufffe", "?").replace("\uffff", "?")


def _counts(report: Report) -> dict[str, int]:
    cases = len(report.results)
    passed = len([result for result in report.results if result.passed])
    refused = len([result for result in report.results if result.decision == REFUSED])
    return {"cases": cases, "passed": passed, "failed": cases - passed - refused, "refused": refused}
