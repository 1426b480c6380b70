"""Each threat vector or acceptance criterion needs a proof: a test that fails when the claim is made false."""

import re

from gatewright.documents.blueprint import criteria
from gatewright.documents.proofs import Proof, proofs, unproved_apart
from gatewright.documents.proving import Verdict, prove
from gatewright.documents.threats import referred_to, vectors
from gatewright.runners import BY_STATUS_ALONE
from gatewright.workflow.evidence.approved_commands import is_approved_test_command
from gatewright.workflow.evidence.base import (
    EvidenceKind,
    Obstacle,
    Printer,
    note_files_covered,
    print_nothing,
    read_part,
    seconds_until,
)
from gatewright.workflow.evidence.documents import open_stop_document, why_nothing_is_read
from gatewright.workflow.evidence.observation import Observation, TreeWatcher
from gatewright.workflow.model import Json, Model, field
from gatewright.workflow.state.definition import Stop
from gatewright.workflow.state.record import RecordedEvidence, SummaryRow
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.work import Work
from gatewright.workflow.tool_command import ToolCommand
from gatewright.workflow.wording import in_backticks

NAME = "proofs"


class ProofsObservation(Observation):
    failures: dict[str, str] = field(key="reasons")
    """For each proof that was run, by its key: why it does not hold, or "" if it does."""
    by_status_alone: list[str] | None = None
    """The keys of the proofs that hold though no runner said which test failed."""

    def holds(self, proof: Proof) -> bool:
        return self.failures.get(proof.key) == ""

    def holds_by_status_alone(self, proof: Proof) -> bool:
        return proof.key in (self.by_status_alone or [])


class RecordedProof(Model):
    claim: str
    test: str | None = None
    passed: bool | None = None
    unproved: str | None = None
    by_status_alone: bool | None = field(default=None, key="exit-status-alone")


class RecordedProofs(RecordedEvidence):
    document: str = ""
    results: list[RecordedProof]

    def summary_rows(self) -> list[SummaryRow]:
        if not self.results:
            return []
        held = [result for result in self.results if result.passed]
        tested = [result for result in self.results if result.unproved is None]
        rest = unproved_apart(len(self.results) - len(tested))
        rows = [SummaryRow("Proofs", f"{len(held)} of {len(tested)} held{rest}")]
        for result in self.results:
            if result.unproved is not None:
                rows.append(SummaryRow("Unproved", f"{result.claim} ({result.unproved})"))
            if result.by_status_alone:
                rows.append(SummaryRow("Proof", f"{result.claim} ({BY_STATUS_ALONE})"))
        return rows


class Proofs(EvidenceKind):
    covered_as = "proved"

    def instructions(self, run: Run) -> str:
        stop = _stop_with_proofs(run)
        if not stop or not _are_required(run):
            return ""
        return f"Write the proofs, and run `gatewright prove {run.documents.name(stop)}`."

    def runs_only_what_is_approved(self, run: Run, command: ToolCommand) -> bool:
        if command.name != "prove" or len(command.paths) != 1 or not command.options <= {"--timeout"}:
            return False
        if not has_proofs_of(run, command.paths[0]):
            return False
        return all(is_approved_test_command(run, proof.command) for proof in _proofs_with_tests(run))

    def gather(self, work: Work, deadline: float) -> None:
        if _not_yet_holding(work):
            run_proofs(work.run, print_nothing, seconds_until(deadline), deadline)

    def obstacles(self, work: Work) -> list[Obstacle]:
        run = work.run
        stop = _stop_with_proofs(run)
        if not stop:
            return [Obstacle("No phase has a document in which proofs could be written.", agent_can_mend=False)]
        name = run.documents.name(stop)
        found = []
        missing = _claims_without_proof(run)
        if missing and _are_required(run):
            form = "a TEST and a break, or UNPROVED and the reason"
            text = f"There is no proof for {', '.join(missing)}. Under Proofs in {name}, give each {form}."
            found.append(Obstacle(why_nothing_is_read(run) or text))
        for number in _vectors_proved_by_another_test(run, stop):
            found.append(Obstacle(f"The proof of vector {number} does not run the test that the table names for it."))

        seen = _seen_on_this_tree(work)
        if seen and seen.void_reason:
            return [*found, Obstacle(f"`gatewright prove` does not count: {seen.void_reason}", reruns_on_approval=True)]
        for proof in _proofs_with_tests(run):
            lead = f"The proof “{proof.title}”"
            if proof.fault:
                found.append(Obstacle(f"{lead} does not hold: {proof.fault}"))
            elif not seen or proof.key not in seen.failures:
                found.append(Obstacle(f"{lead} has not been run: `gatewright prove {name}`.", runs_on_approval=True))
            elif not seen.holds(proof):
                found.append(Obstacle(f"{lead} does not hold: {seen.failures[proof.key]}", reruns_on_approval=True))
        return found

    def summary(self, work: Work) -> list[str]:
        lines = []
        tested = _proofs_with_tests(work.run)
        waiting = _not_yet_holding(work)
        has_been_tried = len(waiting) < len(tested) or _seen_on_this_tree(work)
        if tested and has_been_tried:  # "0 of 3" would read as a failure
            rest = unproved_apart(len(written_proofs(work.run)) - len(tested))
            lines.append(f"{len(tested) - len(waiting)} of {len(tested)} proofs hold{rest}.")
        commands = sorted({proof.command for proof in waiting if proof.command})
        if commands:
            purpose = "which must pass, and fail when the code is broken on purpose"
            lines.append(f"Approving runs {in_backticks(commands)}, {purpose}.")
        seen = _seen_on_this_tree(work)
        for proof in written_proofs(work.run):
            if proof.unproved:
                lines.append(f"Unproved: {proof.title} ({proof.unproved})")
            elif seen and seen.holds_by_status_alone(proof):
                lines.append(f"The proof “{proof.title}” was {BY_STATUS_ALONE}, as its command gave no test report.")
        return lines

    def to_record(self, work: Work) -> RecordedProofs | None:
        run = work.run
        stop = _stop_with_proofs(run)
        written = written_proofs(run)
        if not stop or not written:
            return None
        seen = _last_seen(run)
        recorded = RecordedProofs(document=run.documents.name(stop), results=[])
        for proof in written:
            if proof.unproved:
                recorded.results.append(RecordedProof(claim=proof.title, unproved=proof.unproved))
            else:
                passed = seen is not None and seen.holds(proof)
                result = RecordedProof(claim=proof.title, test=proof.command, passed=passed)
                if seen and seen.holds_by_status_alone(proof):
                    result.by_status_alone = True
                recorded.results.append(result)
        if seen:
            recorded.at = seen.at
            note_files_covered(recorded, work, NAME, seen.work_snapshot)
        return recorded

    def from_record(self, data: object) -> RecordedProofs:
        return RecordedProofs.from_json(data)

    def commands(self, run: Run) -> list[str]:
        return [proof.command for proof in _proofs_with_tests(run) if proof.command]

    def restore(self, run: Run, recorded: RecordedEvidence, work_snapshot: str) -> Json | None:
        assert isinstance(recorded, RecordedProofs)
        if recorded.files is None:  # they were written, and never run
            return None
        held = {(result.claim, result.test): result for result in recorded.results if result.passed}
        seen = ProofsObservation(at=recorded.at, work_snapshot=work_snapshot, failures={})
        seen.by_status_alone = []
        for proof in _proofs_with_tests(run):
            result = held.get((proof.title, proof.command))
            if result:
                seen.failures[proof.key] = ""
            if result and result.by_status_alone:
                seen.by_status_alone.append(proof.key)
        return seen.to_json()


def written_proofs(run: Run) -> list[Proof]:
    document = open_stop_document(run, _stop_with_proofs(run))
    if not document:
        return []
    return proofs(document)


def has_proofs_of(run: Run, path: str) -> bool:
    """Whether `gatewright prove` on this document gives the run evidence."""
    stop = _stop_with_proofs(run)
    return stop is not None and run.documents.path(stop) == path


def run_proofs(run: Run, say: Printer, seconds: float, deadline: float | None = None) -> list[Verdict]:
    """Run them as `prove` does, and record the results."""
    document = open_stop_document(run, _stop_with_proofs(run))
    verdicts = []
    with TreeWatcher(run) as watcher:
        if document:
            verdicts = prove(document, say, seconds, deadline=deadline)
    if watcher.void_reason:
        verdicts = [verdict._replace(holds=False, reason=watcher.void_reason) for verdict in verdicts]
        say(f"This does not count: {watcher.void_reason}")

    seen = ProofsObservation(failures={})
    for verdict in verdicts:
        if verdict.holds:
            seen.failures[verdict.proof.key] = ""
        else:
            seen.failures[verdict.proof.key] = verdict.reason or "it failed."
    seen.by_status_alone = [verdict.proof.key for verdict in verdicts if verdict.holds and verdict.by_status_alone]
    watcher.stamp(seen)
    with run.transaction():
        run.data.evidence[NAME] = seen.to_json()
    return verdicts


def _are_required(run: Run) -> bool:
    """If not, those that are written must still hold."""
    return any(NAME not in stop.optional for stop in run.stops_needing(NAME))


def _stop_with_proofs(run: Run) -> Stop | None:
    """The stop whose document holds them: the one that needs them, or the last before it that has a document."""
    needing = run.stops_needing(NAME)
    if not needing:
        return None
    for stop in reversed(run.stops_up_to(needing[0])):
        if stop.document:
            return stop
    return None


def _proofs_with_tests(run: Run) -> list[Proof]:
    return [proof for proof in written_proofs(run) if not proof.unproved]


def _last_seen(run: Run) -> ProofsObservation | None:
    return read_part(ProofsObservation, run.data.evidence.get(NAME))


def _seen_on_this_tree(work: Work) -> ProofsObservation | None:
    seen = _last_seen(work.run)
    if seen and seen.is_about(work):
        return seen
    return None


def _not_yet_holding(work: Work) -> list[Proof]:
    seen = _seen_on_this_tree(work)
    return [proof for proof in _proofs_with_tests(work.run) if not seen or not seen.holds(proof)]


def _claims_without_proof(run: Run) -> list[str]:
    """The claims are the threat vectors of the run's documents, or else the blueprint's criteria."""
    documents = {}
    for stop in run.stops_up_to(run.current_stop):
        document = open_stop_document(run, stop)
        if document:
            documents[stop.document_kind] = document
    written = written_proofs(run)
    threat_model = documents.get("adr") or documents.get("brief")
    if threat_model:
        claims = [str(vector.number) for vector in vectors(threat_model)]
    elif "blueprint" in documents:
        claims = [f"AC{number}" for number in criteria(documents["blueprint"])]
    elif written:
        return []
    else:
        return ["the work"]
    proved = {claim for proof in written for claim in proof.claims}
    return [claim for claim in claims if claim not in proved]


def _vectors_proved_by_another_test(run: Run, stop: Stop) -> list[int]:
    """Without this, a test report's table could name a test for a vector that nothing has tried."""
    document = open_stop_document(run, stop)
    if not document:
        return []
    written = proofs(document)
    numbers = []
    for row in document.table(document.section("Vector tests"), "test"):
        named_tests = re.findall(r"\btest\w+", " ".join(row.cells.values()))
        if not named_tests:
            continue
        for number in referred_to(row, []):
            commands = [proof.command for proof in written if str(number) in proof.claims]
            if commands and not any(_may_run(command, named_tests) for command in commands):
                numbers.append(number)
    return numbers


def _may_run(command: str, named_tests: list[str]) -> bool:
    """Whether the command selects nothing but these tests. One that selects no test by name runs them all."""
    selected = re.findall(r"\btest_\w+", command)
    return all(any(word in name for name in named_tests) for word in selected)


KIND = Proofs()
