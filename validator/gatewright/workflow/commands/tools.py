"""The verbs that the agent runs in its shell as part of the work: `checks`, `reproduce`, `number` and `renumber`."""

import os
import time

from gatewright.workflow.checking import load_profile, profile_root
from gatewright.workflow.commands.verbs import Request
from gatewright.workflow.engine import record_file
from gatewright.workflow.engine.numbering import next_spec_number, renumber_spec
from gatewright.workflow.evidence.kinds import checks as checks_evidence
from gatewright.workflow.evidence.kinds import reproduction
from gatewright.workflow.evidence.registry import kinds_needed_by
from gatewright.workflow.state import store
from gatewright.workflow.state.work import Work


def checks(request: Request) -> None:
    run = request.run_with_stops
    deadline = time.monotonic() + request.timeout
    checks_evidence.run_checks(run, request.say, request.timeout)
    work = Work(run)
    for line in checks_evidence.KIND.summary(work):
        request.say(line)
    request.has_failed = bool(checks_evidence.KIND.obstacles(work))
    for kind in kinds_needed_by(run.current_stop):
        kind.follow_checks(work, request.say, deadline)
    record_file.refresh(run)


def reproduce(request: Request) -> None:
    run = request.run_with_stops
    problem = reproduction.reproduce(run, request.say, request.timeout)
    if problem:
        request.say(problem)
        request.has_failed = True
        return
    request.say(" ".join(["That counts.", *reproduction.KIND.summary(Work(run))]))


def number(request: Request) -> None:
    repository = request.repository
    folder = os.path.relpath(profile_root(repository) / load_profile(repository).specs, repository.top)
    request.say(next_spec_number(repository, store.read(repository), folder))


def renumber(request: Request) -> None:
    request.say(renumber_spec(request.run_with_stops))
