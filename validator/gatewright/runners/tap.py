"""Reads the Test Anything Protocol from a console."""

import re

from gatewright.runners.results import Report

_PLAN = re.compile(r"(?m)^1\.\.\d+(?: *#.*)?$")
_SUBTEST = re.compile(r"( *)# Subtest: (.*)")
_POINT = re.compile(r"((?: {4})*)(ok|not ok)(?: (\d+))?(?: -)?(?: (.*))?")
_DIRECTIVE = re.compile(r"(?i)(?:^|\s)# *(?:(skip|todo)|time=).*")
_SCRIPT = re.compile(r"\S+\.[cm]?[jt]s")
_FIELD = r"(?m)^ *{}: (?:[|>]-?\n *)?['\"]?(.*?)['\"]?$"


def read_console(console: str) -> list[Report]:
    """A line that begins with "ok" may be any program's, so there must also be a plan."""
    if not _PLAN.search(console):
        return []
    report = Report()
    headings: dict[int, str] = {}
    previous_depth = 0
    has_points = False
    for line, details in _with_details(console):
        subtest, point = _SUBTEST.fullmatch(line), _POINT.fullmatch(line)
        if subtest:
            headings[len(subtest[1]) // 4] = subtest[2]
        elif point:
            has_points = True
            depth = len(point[1]) // 4
            is_group = depth < previous_depth or "type: 'suite'" in details
            previous_depth = depth
            if not is_group:
                _add(report, [headings[level] for level in range(depth) if level in headings], point, details)
    if not has_points and not re.search(r"(?m)^1\.\.0\b", console):
        return []
    return [report]


def _with_details(console: str) -> list[tuple[str, str]]:
    """Each line, with the block of YAML or the comments that follow it."""
    lines: list[tuple[str, list[str]]] = [("", [])]
    block_end = ""
    for line in console.splitlines():
        if block_end:
            lines[-1][1].append(line)
            if line == block_end:
                block_end = ""
        elif line.startswith(" ") and line.strip() == "---" and _POINT.fullmatch(lines[-1][0]):
            block_end = line.replace("---", "...")
        elif line.lstrip().startswith("#") and not _SUBTEST.fullmatch(line):
            lines[-1][1].append(line)
        else:
            lines.append((line, []))
    return [(line, "\n".join(details)) for line, details in lines]


def _add(report: Report, headings: list[str], point: re.Match[str], details: str) -> None:
    description = point[4] or ""
    directive = _DIRECTIVE.search(description)
    title = _DIRECTIVE.sub("", description).strip() or f"test {point[3]}"
    name = "::".join([*headings, title])
    if _SCRIPT.fullmatch(name) and "duration_ms" in details:  # Node's stand-in for a file without tests
        if point[2] == "not ok":
            report.add_load_failure(details)
    elif directive and directive[1]:
        report.add(name, "skipped")
    elif point[2] == "ok":
        report.add(name, "passed")
    else:
        kind, error = (re.search(_FIELD.format(key), details) for key in ("name", "error"))
        if kind and error:
            report.add(name, "failed" if "Assert" in kind[1] else "errored", f"{kind[1]}: {error[1]}")
        else:
            report.add(name, "failed", details)
