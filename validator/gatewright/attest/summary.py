"""An attestation on one screen: as text, as Markdown for a pull request, or as JSON."""

import json
import re
from collections.abc import Callable

from gatewright.attest import rules
from gatewright.attest.judging import Attestation
from gatewright.attest.records import RecordedRun
from gatewright.report.finding import Finding, Report
from gatewright.report.formats import render
from gatewright.text.terminal import counted, one_line
from gatewright.workflow.evidence.kinds import checks
from gatewright.workflow.state.record import Record, SummaryRow
from gatewright.workflow.wording import listed

_ERRORS_SHOWN = 10
_WARNING_RULES = {"Unproved": rules.UNPROVED, "Overruled": rules.OVERRULED}


def as_text(result: Attestation) -> str:
    lines = [f"{error.path}: error [{error.rule}] {error.message} {error.help}" for error in result.errors]
    for run in result.runs:
        lines.append(f"/{run.record.workflow} {run.record.name}: {run.record.status} ({run.path})")
        for row in _rows(run):
            label = f"{row.title}:"
            lines.append(f"  {label:<14}{row.text}")
    lines += _closing_sentences(result, escape=str)
    return "\n".join(map(one_line, lines))


def as_markdown(result: Attestation) -> str:
    paragraphs = ["## Gatewright: not attested" if result.errors else "## Gatewright: attested"]
    if result.errors:
        paragraphs.append(_markdown_errors(result.errors))
    paragraphs += [_markdown_table(run) for run in result.runs]
    paragraphs.append(" ".join(_closing_sentences(result, escape=_escape_markdown)))
    return "\n\n".join(paragraphs)


def as_json(result: Attestation) -> str:
    data = json.loads(render(report_of(result), "json"))
    data["base"] = result.change.base
    data["rerun"] = result.was_rerun
    data["runs"] = [{"record": run.path, **run.record.to_json()} for run in result.runs]
    data["uncovered"] = result.uncovered
    return json.dumps(data, indent=2)


def report_of(result: Attestation) -> Report:
    """The errors, and a warning for each thing that a person let pass."""
    findings = list(result.errors)
    for run in result.runs:
        for row in _rows(run):
            rule = _WARNING_RULES.get(row.title)
            if rule:
                message = f"{row.title}: {row.text}"
                findings.append(Finding(run.path, 1, 1, rule.id, "warning", message, "Judge this yourself."))
    return Report(findings, len(result.change.files))


def _rows(run: RecordedRun) -> list[SummaryRow]:
    record = run.record
    rows = [SummaryRow("Stops", _who_passed(record)), SummaryRow("Work", listed(list(record.files)) or "none")]
    # The checks come first, and have a row even if there were none.
    evidence = {checks.NAME: checks.RecordedChecks(results=[]), **run.evidence}
    written_later = set()
    for part in evidence.values():
        rows += part.summary_rows()
        written_later.update(part.written_later)
    if written_later:
        rows.append(SummaryRow("Later", f"{listed(sorted(written_later))}, written after the review or the proofs"))
    rows += [SummaryRow("Noted", note) for note in record.notes or []]
    for stop in record.stops:
        rows += [SummaryRow("Overruled", f"{stop.name}: {text}") for text in stop.overruled]
    return rows


def _who_passed(record: Record) -> str:
    names_by_outcome: dict[str, list[str]] = {}
    for stop in record.stops:
        outcome = "not passed" if stop.by is None else f"by {stop.by}"
        names_by_outcome.setdefault(outcome, []).append(stop.name)
    return "; ".join(f"{', '.join(names)} {outcome}" for outcome, names in names_by_outcome.items())


def _closing_sentences(result: Attestation, escape: Callable[[str], str]) -> list[str]:
    sentences = []
    if result.uncovered and result.runs:
        sentences.append(f"No run covers {escape(listed(result.uncovered))}, and none is required.")
    files = counted(len(result.change.files), "changed file")
    runs = counted(len(result.runs), "run")
    totals = f"{files} since {escape(result.change.ref)}, {runs}: {counted(len(result.errors), 'error')}."
    if result.runs and result.was_rerun:
        totals += " The checks and proofs were run again."
    elif result.runs:
        totals += " The records are unsigned."
    return [*sentences, totals]


def _markdown_errors(errors: list[Finding]) -> str:
    lines = []
    for error in errors[:_ERRORS_SHOWN]:
        text = _escape_markdown(f"{error.message} {error.help}")
        lines.append(f"- **{_escape_markdown(error.path)}**: {text}")
    if len(errors) > _ERRORS_SHOWN:
        lines.append(f"- and {len(errors) - _ERRORS_SHOWN} more")
    return "\n".join(lines)


def _markdown_table(run: RecordedRun) -> str:
    title = _escape_markdown(f"/{run.record.workflow} {run.record.name}")
    lines = [f"| {title} | {run.record.status} |", "| --- | --- |"]
    lines += [f"| {row.title} | {_escape_markdown(row.text)} |" for row in _rows(run)]
    return "\n".join(lines)


def _escape_markdown(text: str) -> str:
    """So that a name or a command cannot become a link, a mention, a tag or another cell."""
    escaped = re.sub(r"[\\`*_\[\]<>|~&#$!]", r"\\\g<0>", one_line(text))
    return escaped.replace("@", "@<!-- -->").replace("://", "\\://")
