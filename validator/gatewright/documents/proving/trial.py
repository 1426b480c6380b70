"""Runs proofs. Each TEST must pass on the code as it is, fail with its break, and then pass again."""

import time
from collections.abc import Callable
from typing import NamedTuple

from gatewright.activity import doing
from gatewright.config import Config, nearest_config
from gatewright.documents.document import Document
from gatewright.documents.proofs import Proof, proofs
from gatewright.documents.proving.breaking import broken_files
from gatewright.documents.proving.parsing import stops_parsing
from gatewright.documents.proving.refusals import UnsoundError, refuse_text_search
from gatewright.documents.proving.scratch import Scratch, scratch_copy
from gatewright.errors import UsageError
from gatewright.runners import BY_STATUS_ALONE, TestRun, run_tests
from gatewright.runners.load_failures import load_failure_in
from gatewright.text.terminal import one_line, printable

Say = Callable[[str], None]

_LINES_SHOWN = 20
_NOT_RUN = (126, 127)  # the shell's statuses for a program that is not executable, or not found
_OUT_OF_TIME = "The time for all proofs ran out. Run `gatewright prove` on the document, or name quicker tests."
_NO_TEST_FAILED = "With the break TEST fails, but no test that passed does. Make a test assert the claim."
_NOT_REPEATABLE = (
    "TEST does not pass again once the break is undone, so its failure proves nothing. "
    "Make it repeatable: it may be flaky, or leave a port or a file in use."
)


class Verdict(NamedTuple):
    """Whether a proof holds, and if not, why.

    `reason` is one line with no output or machine path in it, so it may be recorded.
    """

    proof: Proof
    holds: bool
    reason: str
    by_status_alone: bool = False
    """Whether it holds though no runner said which test failed."""


def prove(document: Document, say: Say, seconds: float, *, deadline: float | None = None) -> list[Verdict]:
    """A verdict for each proof that is not UNPROVED. `seconds` limits a command, and `deadline` the whole run.

    A proof that holds is said at once, in a line. The others are said last and in full, where they will be seen.
    """
    if not seconds > 0:  # this refuses NaN too
        raise UsageError("--timeout must be more than 0.")
    chosen = [proof for proof in proofs(document) if not proof.unproved]
    if not chosen:
        return []
    config = nearest_config(document.project.root)
    with scratch_copy(document.project.root, deadline, say) as scratch:
        trial = _Trial(scratch, lambda line: say(printable(line)), seconds, deadline, config)
        verdicts = []
        for number, proof in enumerate(chosen, 1):
            with doing(f"Proof {number} of {len(chosen)}"):
                verdicts.append(trial.judge(proof))
    for line in trial.failure_lines:
        say(printable(line))
    return verdicts


class _Trial:
    """Runs proofs one after another in the same scratch copy."""

    def __init__(self, scratch: Scratch, say: Say, seconds: float, deadline: float | None, config: Config) -> None:
        self._scratch = scratch
        self._say = say
        self._seconds = seconds
        self._deadline = deadline
        self._config = config
        self._unbroken_outcomes: dict[str, TestRun] = {}
        self._details: list[str] = []
        """What would explain a failure of the proof that is being run."""
        self.failure_lines: list[str] = []

    def judge(self, proof: Proof) -> Verdict:
        self._details = []
        try:
            witnesses = self._run_proof(proof)
        except UnsoundError as error:
            reason = one_line(str(error))
        except TimeoutError:
            reason = _OUT_OF_TIME
        except OSError as error:
            self._details.append(f"  | {error}")
            reason = f"The scratch copy failed: {error.strerror}. Check the temporary folder, which TMPDIR names."
        else:
            self._say(f"holds: {proof.title} ({_name_some(witnesses) or BY_STATUS_ALONE})")
            return Verdict(proof, True, "", by_status_alone=not witnesses)
        self.failure_lines += ["", f"does not hold: {proof.title}", *self._details, f"  {reason}"]
        return Verdict(proof, False, reason)

    def _run_proof(self, proof: Proof) -> set[str]:
        """Raise UnsoundError unless the proof holds. Return the tests that show it, or none if there is no report."""
        if proof.fault:
            raise UnsoundError(proof.fault)
        self._details.append(f"  $ {proof.command}")
        refuse_text_search(proof)
        self._check_deadline()
        self._scratch.reset()
        files = broken_files(proof, self._scratch, self._config)
        for path, data in files.items():
            if stops_parsing(path, data, self._scratch.environment):
                name = path.relative_to(self._scratch.copy.top)
                raise UnsoundError(f"With the break, {name} does not parse, which proves nothing. Keep it valid.")
        unbroken = self._run_unbroken(proof.command)
        with self._scratch.copy.changed(files):
            broken = self._run(proof.command)
        if broken.status == 0:
            raise UnsoundError("TEST passes with the break too. Make the test assert the claim, and report a failure.")
        if broken.status is None:
            raise self._reject(broken, "With the break TEST timed out, which proves nothing. Make it fail sooner.")
        if broken.status in _NOT_RUN:
            raise self._reject(broken, "With the break a program could not run, which proves nothing. Break behaviour.")
        imported = [path.name for path in files if path.name not in proof.command]
        what = load_failure_in(broken.output, unbroken.output, imported) or _reported_load_failure(broken)
        if what:
            raise self._reject(broken, f"With the break {what}, which proves nothing. Change only what the code does.")
        witnesses = unbroken.names("passed") & (broken.names("failed") | broken.names("errored"))
        if unbroken.results is not None and not witnesses:
            raise self._reject(broken, _NO_TEST_FAILED)
        self._require_passing_again(proof.command, witnesses)
        return witnesses

    def _require_passing_again(self, command: str, witnesses: set[str]) -> None:
        """Otherwise it may be any second run that fails, as when the first has left a port in use."""
        self._scratch.reset()
        again = self._run(command)
        if again.status != 0 or not witnesses <= again.names("passed"):
            raise self._reject(again, _NOT_REPEATABLE)

    def _run_unbroken(self, command: str) -> TestRun:
        """Run a command on the code as it is, and require it to pass. Proofs that share a command share this run."""
        if command not in self._unbroken_outcomes:
            self._unbroken_outcomes[command] = self._run(command)
            self._scratch.reset()
        outcome = self._unbroken_outcomes[command]
        if outcome.status is None:
            raise self._reject(outcome, "TEST timed out without the break. Name a quicker test, or raise --timeout.")
        if outcome.status in _NOT_RUN:
            raise self._reject(outcome, "TEST names a program that could not be run. Correct it, or install that.")
        if outcome.ran_no_test and not outcome.load_failure:
            raise self._reject(outcome, "TEST ran no test. Name one that exists and is not skipped.")
        if outcome.status != 0:
            raise self._reject(outcome, "TEST fails without the break. Make it pass first.")
        return outcome

    def _run(self, command: str) -> TestRun:
        scratch = self._scratch
        command = scratch.copy.remap(command)
        outcome = run_tests(command, scratch.root, self._time_left(), scratch.environment, self._config.test_report)
        if outcome.status is None:
            self._check_deadline()  # the time for all proofs may have run out, and not this command's own
        return outcome

    def _check_deadline(self) -> None:
        if self._deadline is not None and time.monotonic() >= self._deadline:
            raise TimeoutError

    def _time_left(self) -> float:
        """The seconds that the next command may take. Raises TimeoutError if there are none."""
        if self._deadline is None:
            return self._seconds
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError
        return min(left, self._seconds)

    def _reject(self, outcome: TestRun, reason: str) -> UnsoundError:
        """Keep the end of a command's output, with the project's paths in place of the copy's. Returns the error."""
        copy = self._scratch.copy
        output = outcome.output.replace(str(copy.top), str(copy.origin))
        lines = [line for line in output.splitlines() if line.strip()]
        self._details += [f"  | {line[:400]}" for line in lines[-_LINES_SHOWN:]]
        return UnsoundError(reason)


def _reported_load_failure(run: TestRun) -> str:
    """Why the run as a whole, or any test of it, did not get as far as the code's behaviour, or ""."""
    reasons = [result.load_failure for result in run.results or []]
    return next(filter(None, [run.load_failure, *reasons]), "")


def _name_some(tests: set[str]) -> str:
    if len(tests) > 1:
        return f"{min(tests)} and {len(tests) - 1} more"
    return "".join(tests)
