"""An agent that ends its turn with tasks unproved is sent back to them.

Only the agent can tell what the person's words ask for, so this does not read them. The agent says that it has reason
to stop by asking a question, or with a line that begins `Blocked:` or `Waiting:`.
"""

import re

from gatewright.workflow.events import Event, Reply
from gatewright.workflow.evidence.kinds import tasks
from gatewright.workflow.state.models import SentBack
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.snapshots import load_snapshot
from gatewright.workflow.state.work import Work
from gatewright.workflow.wording import listed

_SENT_BACK = "Gatewright: these tasks are unproved:"
_HOW_TO_STOP = (
    "If something stands in the way, end your turn with a question, or with a line that begins `Blocked:`. "
    "If the person asked for less than all of the tasks, end it with a line that begins `Waiting:`."
)
_QUESTION = r"(?m)[?\uff1f][\W_]*$"
_REASON_TO_STOP = r"(?im)^\W*(?:blocked\b|waiting[*_]*:)"
_END_OF_REPLY = 1500


def begin_turn(event: Event, run: Run, reply: Reply) -> None:
    """Each prompt of the person's gives the agent its tries afresh."""
    if not run.current_stop.send_back:
        return
    if _SENT_BACK in event.prompt:  # some hosts report the sending back as a prompt, which would never end
        return
    is_question = bool(re.search(_QUESTION, event.prompt.strip().rpartition("\n")[2]))
    with run.transaction():
        run.data.sent_back = SentBack(times=0, prompt_was_question=is_question)
    if not event.prompt.startswith(run.command) and tasks.unproved_tasks(run):
        reply.for_agent.append(_HOW_TO_STOP)


def end_turn(event: Event, work: Work, reply: Reply) -> None:
    run = work.run
    if not run.current_stop.send_back:
        return
    waiting = tasks.unproved_tasks(run)
    if not waiting or gives_reason_to_stop(event.last_message):
        return
    earlier = run.data.sent_back or SentBack(times=0)
    if earlier.prompt_was_question and not _has_worked_this_turn(work):
        return  # the agent has only answered
    times = earlier.times
    if len(waiting) < earlier.tasks_waiting:  # each task that passes earns fresh tries, so there is an end to them
        times = 0
    if times >= run.current_stop.send_back:
        return
    with run.transaction():
        run.data.sent_back = SentBack(times=times + 1, tasks_waiting=len(waiting))
    reply.refusal = f"{_SENT_BACK} {listed(waiting)}. {tasks.KIND.instructions(run)} {_HOW_TO_STOP}"


def gives_reason_to_stop(message: str) -> bool:
    ending = message[-_END_OF_REPLY:]
    return bool(re.search(_QUESTION, ending) or re.search(_REASON_TO_STOP, ending))


def _has_worked_this_turn(work: Work) -> bool:
    turn_start = load_snapshot(work.run.repository, work.run.data.turn_snapshot)
    return bool(work.whole_tree.changed_since(turn_start))
