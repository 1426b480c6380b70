"""A record of the findings that a pack had when it adopted the linter, so that only new ones fail."""

import hashlib
import json
import os
import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from gatewright.atomic import write_atomically
from gatewright.errors import UsageError
from gatewright.report.finding import Finding, Report
from gatewright.report.rules import LOADED

FORMAT_VERSION = 1


class _Entry(NamedTuple):
    """A finding as a baseline knows it. `path` is relative to the baseline file."""

    path: str
    rule: str
    fingerprint: str


def write_baseline(path: str, report: Report) -> None:
    counts = Counter(_entry_for(finding, path) for finding in report.findings)
    entries = [
        {"path": entry.path, "rule": entry.rule, "fingerprint": entry.fingerprint, "count": count}
        for entry, count in sorted(counts.items())
    ]
    text = json.dumps({"version": FORMAT_VERSION, "findings": entries}, indent=2) + "\n"
    write_atomically(path, text.encode())


def without_baseline(path: str, report: Report) -> Report:
    """The report without the findings that the baseline at `path` records."""
    allowed = _read_baseline(path)
    new_findings = []
    for finding in report.findings:
        key = _comparison_key(_entry_for(finding, path))
        if allowed[key] > 0:
            allowed[key] -= 1
        else:
            new_findings.append(finding)
    return replace(report, findings=new_findings, baselined=len(report.findings) - len(new_findings))


def _entry_for(finding: Finding, baseline_path: str) -> _Entry:
    folder = os.path.dirname(os.path.abspath(baseline_path))
    path = os.path.relpath(finding.path, folder).replace(os.sep, "/")
    # The line's text outlasts edits above it and rewordings, which its number and the message do not.
    line = finding.excerpt.strip().encode("utf-8", "replace")
    return _Entry(path, finding.rule, hashlib.sha256(line).hexdigest()[:16])


def _comparison_key(entry: _Entry) -> _Entry:
    """An entry without the parts that change while the finding stays the same."""
    rule = LOADED.get(entry.rule)
    if not rule or not rule.is_about_size:
        return entry
    return _Entry(place_of_size_finding(entry.rule, entry.path), entry.rule, fingerprint="")


def place_of_size_finding(rule: str, path: str) -> str:
    """A finding about size lands on another line after each edit, and that of a full listing on another file."""
    if rule == "listing-over-budget":
        return re.split(r"(?:^|/)(?:skills|commands)/", path)[0]
    return path


def _read_baseline(path: str) -> Counter[_Entry]:
    try:
        with open(path, "rb") as file:
            stored = json.load(file)
        if stored["version"] > FORMAT_VERSION:
            raise UsageError(f"{path} was written by a newer gatewright.")
        allowed: Counter[_Entry] = Counter()
        for item in stored["findings"]:
            entry = _Entry(item["path"], item["rule"], item["fingerprint"])
            allowed[_comparison_key(entry)] += int(item["count"])
        return allowed
    except FileNotFoundError:
        raise UsageError(f"{path} does not exist. Add --write-baseline to record today's findings in it.") from None
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise UsageError(f"{path} is not a baseline file ({error}).") from None
