"""The rules of `attest`. Their examples are histories, and so are told in words."""

from gatewright.report.finding import Severity
from gatewright.report.rules import Rule


def _rule(rule_id: str, explanation: str, *, bad: str, good: str, is_warning: bool = False) -> Rule:
    severity: Severity = "warning" if is_warning else "error"
    return Rule(rule_id, severity, explanation, {"the change": bad}, {"the change": good}, command="attest")


DOCUMENT_CHANGED = _rule(
    "document-changed",
    "A run's document is not the one that was approved. The record holds a hash of each document. Blank lines "
    "and spaces at a line's end do not count. Restore the document, or approve the change on the branch.",
    bad="The spec is approved and the run finishes.\nThe spec is then edited.",
    good="The spec is approved and the run finishes.\nAnother clone checks the spec out with CRLF line ends.",
)
WORK_CHANGED = _rule(
    "work-changed",
    "A file of the work has lost one of the lines that were tested, proved, reviewed and approved, or has gained one "
    "that came neither from upstream nor from another run. Restore the file, or type the workflow's `approve` on the "
    "branch, which gathers the evidence again.",
    bad="A run changes export.py and finishes.\nexport.py is then edited by hand.",
    good="A run changes export.py and finishes.\nThe branch is rebased onto a commit that changes export.py too.",
)
RUN_UNFINISHED = _rule(
    "run-unfinished",
    "The change holds the record of a run that has stops left, or was aborted. Finish the run, or leave its record "
    "out of the change.",
    bad="A run's brief is approved, and its record is committed.",
    good="All of a run's stops are approved, and its record is committed.",
)
RUN_REQUIRED = _rule(
    "run-required",
    "`require` in gatewright.yaml names a changed path that no finished run covers. The base's `require` applies "
    "too, so a change cannot exempt itself.",
    bad='With `require: {feature: ["auth/**"]}`, auth/login.py is edited by hand.',
    good='With `require: {feature: ["auth/**"]}`, README.md is edited by hand.',
)
RECORD_UNREADABLE = _rule(
    "record-unreadable",
    "A record is damaged, or is from a newer release. Nothing that it says is believed. Restore it as the run wrote "
    "it, or upgrade Gatewright.",
    bad="A merge leaves conflict markers in a run's record.json.",
    good="Another program writes a record.json of its own.",
)
RERUN_FAILED = _rule(
    "rerun-failed",
    "With `--rerun`, a check fails or a proof does not hold. A record is unsigned, and this is the one rule that does "
    "not rest on it.",
    bad="The record says that the checks passed, and they fail when they are run again.",
    good="The record says that the checks passed, and they pass when they are run again.",
)
UNPROVED = _rule(
    "unproved",
    "A claim of the run is marked UNPROVED, so no test shows it. The reviewer of the change should judge the reason.",
    bad="A criterion's proof says `UNPROVED: prose only`.",
    good="Each criterion's proof has a TEST and a break.",
    is_warning=True,
)
OVERRULED = _rule(
    "overruled",
    "A person passed a stop although something stood in its way. The record says what that was, and the reviewer of "
    "the change should judge it.",
    bad="A check fails, and the stop is passed with `approve anyway`.",
    good="The checks pass, and the stop is passed with `approve`.",
    is_warning=True,
)
APPROVED_UNATTENDED = _rule(
    "approved-unattended",
    "An approval came through `claude -p` or an SDK, so no person need have seen what was approved. A team that wants "
    "a person at each stop runs `attest --strict`.",
    bad='A script passes the last stop with `claude -p "/bugfix approve"`.',
    good="A person types `/bugfix approve` in the interactive client.",
    is_warning=True,
)
