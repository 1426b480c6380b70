"""Gives the agent the task that a request names, where no run has been started for that task."""

import re

from gatewright.workflow.events import Event, Reply
from gatewright.workflow.plans import blueprints
from gatewright.workflow.plans.choosing import Chooser, task_request
from gatewright.workflow.plans.task_lists import latest_plan, reference_to
from gatewright.workflow.state.models import TaskReference


def choose_for_blueprint(event: Event, text: str, reply: Reply) -> TaskReference | None:
    """For `/blueprint next` or `/blueprint task 2`. None if the text asks for something else."""
    repository = event.repository
    request = task_request(repository, text)
    if not request:
        return None
    chooser = Chooser(repository, request, f"/{event.prefix}blueprint", event.prefix)
    choice = chooser.choose()
    chooser.require_startable(choice)
    name = repository.relative(blueprints.place_for(repository, choice.plan, choice.task))
    line = blueprints.task_line(choice.plan, choice.task)
    reply.for_person.append(f"Gatewright: this is {choice}.")
    reply.for_agent.append(
        f"Gatewright: this is {choice}. Write its blueprint as `{name}`, or amend that if it exists. Put this line "
        f"below `Request:`, so that its run counts for the task:\n\n{line}\n\n"
        f"The request is the whole task, and no other task of its plan:\n\n{choice.task.text}"
    )
    return reference_to(repository, choice.plan, choice.task)


def add_mentioned_task(event: Event, text: str, reply: Reply) -> None:
    """For a request in other words, such as "the tests that task 2 lacks"."""
    mention = re.search(r"(?i)\btask #?(\d{1,3})\b", text)
    plan = latest_plan(event.repository) if mention else None
    if mention and plan and 1 <= int(mention[1]) <= len(plan.tasks):
        lead = f"Gatewright: unless another plan is meant, {mention[0]} is this, from the plan {plan.name}."
        reply.for_agent.append(f"{lead}\n\n{plan.tasks[int(mention[1]) - 1].text}")
