"""A report as text, JSON, SARIF or GitHub annotations."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from gatewright import __version__
from gatewright.report.finding import Finding, Report
from gatewright.report.rules import LOADED, Rule
from gatewright.report.text_format import render_text, summary
from gatewright.text.terminal import one_line

FORMATS = ("text", "json", "sarif", "github")
REPORT_VERSION = 1


def render(report: Report, form: str = "text", *, colour: bool = False, brief: bool = False) -> str:
    """`brief` text shows repeats together, and ends with counts by rule. The other forms list every finding."""
    if form == "json":
        return json.dumps(_json_report(report), indent=2)
    if form == "sarif":
        return json.dumps(_sarif_report(report), indent=2)
    if form == "github":
        annotations = [_github_annotation(finding) for finding in report.findings]
        return "\n".join([*annotations, summary(report)])
    return render_text(report, colour=colour, brief=brief)


def _json_report(report: Report) -> dict[str, Any]:
    content: dict[str, Any] = {
        "version": REPORT_VERSION,
        "findings": [_json_finding(finding) for finding in report.findings],
        "summary": {
            "files": report.files,
            "errors": report.errors,
            "warnings": report.warnings,
            "kinds": report.kinds,
            "fixed": report.fixed,
            "baselined": report.baselined,
        },
    }
    if report.comparison:
        content["base"] = report.comparison._asdict()
    return content


def _json_finding(finding: Finding) -> dict[str, Any]:
    content = {
        "path": _valid_unicode(finding.path),
        "line": finding.line,
        "column": finding.column,
        "rule": finding.rule,
        "severity": finding.severity,
        "message": _valid_unicode(finding.message),
        "help": _valid_unicode(finding.help),
        "fixable": finding.fixable,
    }
    if finding.minor:
        content["minor"] = True
    return content


def _valid_unicode(text: str) -> str:
    """Replace the lone surrogates that stand for bytes which were not UTF-8. Strict JSON readers refuse them."""
    return text.encode("utf-8", "replace").decode()


def _github_annotation(finding: Finding) -> str:
    file = _percent_encode(finding.path, "%:,")
    message = _percent_encode(f"{finding.message} {finding.help}", "%")
    properties = f"file={file},line={finding.line},col={finding.column},title={finding.rule}"
    return f"::{finding.severity} {properties}::{message}"


def _percent_encode(text: str, special: str) -> str:
    codes = {ord(character): f"%{ord(character):02X}" for character in special}
    return one_line(text).translate(codes)


def _sarif_report(report: Report) -> dict[str, Any]:
    rule_ids = sorted({finding.rule for finding in report.findings})
    rules = [_sarif_rule(LOADED[rule_id]) for rule_id in rule_ids]
    results = [
        _sarif_result(finding, rule_ids.index(finding.rule), fingerprint)
        for finding, fingerprint in zip(report.findings, _sarif_fingerprints(report.findings), strict=True)
    ]
    run = {
        "tool": {"driver": {"name": "gatewright", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": {"files": report.files},
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _sarif_rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.explanation},
        "help": {"text": f"{rule.explanation} For examples, run `gatewright explain {rule.id}`."},
    }


def _sarif_result(finding: Finding, rule_index: int, fingerprint: str) -> dict[str, Any]:
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": {"text": _valid_unicode(f"{finding.message} {finding.help}")},
        "locations": [{"physicalLocation": _sarif_location(finding)}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    }


def _sarif_fingerprints(findings: list[Finding]) -> Iterator[str]:
    """Identify each finding by its line's text and not its number, so that GitHub keeps an alert through edits."""
    from hashlib import sha256  # imported here to keep lint's start-up fast

    seen: Counter[str] = Counter()
    for finding in findings:
        identity = ascii([finding.path, finding.rule, finding.excerpt.strip()])
        digest = sha256(identity.encode()).hexdigest()[:16]
        seen[digest] += 1
        yield f"{digest}:{seen[digest]}"


def _sarif_location(finding: Finding) -> dict[str, Any]:
    from urllib.parse import quote  # imported here to keep lint's start-up fast

    uri = quote(finding.path, errors="surrogateescape")
    if uri.startswith("/"):
        uri = f"file://{uri}"
    # A finding covers one character, unless it is at the end of its line.
    end_column = finding.column
    if finding.caret < len(finding.excerpt):
        end_column += 1
    return {
        "artifactLocation": {"uri": uri},
        "region": {
            "startLine": finding.line,
            "startColumn": finding.column,
            "endLine": finding.line,
            "endColumn": end_column,
        },
    }
