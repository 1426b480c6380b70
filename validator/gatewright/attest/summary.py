"""An attestation on one screen: as text, as Markdown for a pull request, or as JSON."""

import json
from collections.abc import Callable

from gatewright.attest import rules
from gatewright.attest.judging import Attestation
from gatewright.report.finding import Finding, Report
from gatewright.report.formats import render
from gatewright.text.terminal import clipped, counted, escaped_for_markdown, one_line
from gatewright.workflow.evidence.kinds import checks
from gatewright.workflow.plans.issues import issue_of_run
from gatewright.workflow.records.reading import RecordedRun
from gatewright.workflow.state.record import Record, SummaryRow
from gatewright.workflow.wording import listed

_ERRORS_SHOWN = 10
_REQUEST_SHOWN = 300
_WARNING_RULES = {"Unproved": rules.UNPROVED, "Overruled": rules.OVERRULED, "Unattended": rules.APPROVED_UNATTENDED}


def as_text(result: Attestation) -> str:
    lines = [f"{each.path}: {each.severity} [{each.rule}] {each.message} {each.help}" for each in failures(result)]
    for run in result.runs:
        lines.append(f"/{run.record.full_workflow} {run.record.name}: {run.record.status} ({run.path})")
        for row in _rows(result, run):
            label = f"{row.title}:"
            lines.append(f"  {label:<14}{row.text}")
    if result.uncommitted:
        lines.append(f"Not committed, so another clone would judge otherwise: {listed(result.uncommitted)}.")
    lines += _closing_sentences(result, escape=str)
    return "\n".join(map(one_line, lines))


def as_markdown(result: Attestation) -> str:
    failed = failures(result)
    paragraphs = ["## Gatewright: not attested" if failed else "## Gatewright: attested"]
    if failed:
        paragraphs.append(_markdown_errors(failed))
    paragraphs += [_markdown_table(result, run) for run in result.runs]
    paragraphs += _issue_lines(result)
    paragraphs.append(" ".join(_closing_sentences(result, escape=escaped_for_markdown)))
    return "\n\n".join(paragraphs)


def as_json(result: Attestation) -> str:
    data = json.loads(render(report_of(result), "json"))
    data["base"] = result.base
    data["rerun"] = result.was_rerun
    data["runs"] = [
        {"record": run.path, **run.record.to_json(), "base-moved": run.path in result.moved_bases}
        for run in result.runs
    ]
    data["uncovered"] = result.uncovered
    return json.dumps(data, indent=2)


def report_of(result: Attestation) -> Report:
    """The errors, and a warning for each thing that a person let pass."""
    findings = list(result.errors)
    for run in result.runs:
        for row in _rows(result, run):
            rule = _WARNING_RULES.get(row.title)
            if rule:
                message = f"{row.title}: {row.text.removesuffix('.')}."
                findings.append(Finding(run.path, 1, 1, rule.id, "warning", message, "Judge this yourself."))
    return Report(findings, len(result.changed_files))


def failures(result: Attestation) -> list[Finding]:
    """The findings that make `attest` fail."""
    if result.is_strict:
        return list(report_of(result).findings)
    return result.errors


def _rows(result: Attestation, run: RecordedRun) -> list[SummaryRow]:
    record = run.record
    rows = []
    if record.task:
        rows.append(SummaryRow("Task", f"{clipped(record.task.title, _REQUEST_SHOWN)} (plan {record.task.plan})"))
    if record.request:
        rows.append(SummaryRow("Request", clipped(record.request, _REQUEST_SHOWN)))
    rows.append(SummaryRow("Phases", _who_passed(record)))
    if record.files:
        rows.append(SummaryRow("Work", listed(list(record.files))))
    if not record.is_finished:
        rows.append(SummaryRow("Recorded", "at its last approval or check, so any later work is not shown"))
    if run.path in result.moved_bases:
        rows.append(SummaryRow("Base", _how_base_moved(result.moved_bases[run.path])))
    # The checks come first. That a finished run had none is worth a row.
    evidence = dict(run.evidence)
    if checks.NAME in evidence:
        rows += evidence.pop(checks.NAME).summary_rows()
    elif record.is_finished:
        rows.append(SummaryRow("Checks", "none was run"))
    for part in evidence.values():
        rows += part.summary_rows()
    written_later = {name for part in run.evidence.values() for name in part.written_later}
    if written_later:
        rows.append(SummaryRow("Later", f"{listed(sorted(written_later))}, written after the review or the proofs"))
    rows += [SummaryRow("Noted", note) for note in record.notes or []]
    for stop in record.stops:
        rows += [SummaryRow("Overruled", f"{stop.name}: {text}") for text in stop.overruled]
    unattended = [stop.name for stop in record.stops if stop.is_unattended]
    if unattended:
        rows.append(SummaryRow("Unattended", f"{', '.join(unattended)} approved through a script or an SDK"))
    return rows


def _how_base_moved(changed_upstream: list[str]) -> str:
    text = "has moved since the evidence was gathered"
    if changed_upstream:
        text += f", and changed {listed(changed_upstream)} too"
    return text


def _who_passed(record: Record) -> str:
    names_by_outcome: dict[str, list[str]] = {}
    for stop in record.stops:
        outcome = "not passed" if stop.by is None else f"by {stop.by}"
        if stop.until:
            outcome += f", on the word of {stop.on_word_of} (approve until {stop.until})"
        if stop.earlier:
            outcome += f", and earlier by {', '.join(str(approval.by) for approval in stop.earlier)}"
        names_by_outcome.setdefault(outcome, []).append(stop.name)
    return "; ".join(f"{', '.join(names)} {outcome}" for outcome, names in names_by_outcome.items())


def _closing_sentences(result: Attestation, escape: Callable[[str], str]) -> list[str]:
    sentences = []
    if result.uncovered and result.runs:
        sentences.append(f"Changed outside any run, which no `require` forbids: {escape(listed(result.uncovered))}.")
    files = counted(len(result.changed_files), "changed file")
    runs = counted(len(result.runs), "run")
    found = counted(len(result.errors), "error")
    if result.is_strict:
        found += f", {counted(len(failures(result)) - len(result.errors), 'warning')}"
    totals = f"{files} since {escape(result.base_ref)}, {runs}: {found}."
    if result.runs and result.was_rerun:
        totals += " The checks and proofs were run again. The rest is from the records, which are unsigned."
    elif result.runs:
        totals += " The records are unsigned."
    return [*sentences, totals]


def _issue_lines(result: Attestation) -> list[str]:
    """A team may merge a run's first documents before the work, and that must not close the task's issue."""
    lines = []
    for run in result.runs:
        record = run.record
        if not record.task or record.status == "aborted":
            continue
        issue = issue_of_run(result.repository, record.task)
        if issue:
            lines.append(f"Closes {issue}" if record.is_finished or record.is_complete else f"Part of {issue}")
    return list(dict.fromkeys(lines))


def _markdown_errors(errors: list[Finding]) -> str:
    lines = []
    for error in errors[:_ERRORS_SHOWN]:
        text = escaped_for_markdown(f"{error.message} {error.help}")
        lines.append(f"- **{escaped_for_markdown(error.path)}**: {text}")
    if len(errors) > _ERRORS_SHOWN:
        lines.append(f"- and {len(errors) - _ERRORS_SHOWN} more")
    return "\n".join(lines)


def _markdown_table(result: Attestation, run: RecordedRun) -> str:
    title = escaped_for_markdown(f"/{run.record.full_workflow} {run.record.name}")
    lines = [f"| {title} | {run.record.status} |", "| --- | --- |"]
    lines += [f"| {row.title} | {escaped_for_markdown(row.text)} |" for row in _rows(result, run)]
    return "\n".join(lines)
