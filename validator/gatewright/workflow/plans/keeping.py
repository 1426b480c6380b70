"""Keeps a plan that has passed its check, and saves or drops a kept one."""

import os
import time

from gatewright.atomic import write_atomically
from gatewright.errors import RefusedError
from gatewright.git import git
from gatewright.text.terminal import clipped, counted
from gatewright.workflow.plans import issues
from gatewright.workflow.plans.kept import (
    FORMAT_VERSION,
    KeptPlan,
    migrate_version_1,
    remove_kept,
    stored_names,
    write_kept,
)
from gatewright.workflow.plans.names import digest, free_name
from gatewright.workflow.plans.task_lists import KnownPlans, Plan, plan_from, plans_folder
from gatewright.workflow.repository import Repository

_TASKS_NAMED = 8


def keep(repository: Repository, text: str, conversation: str = "", *, is_reply: bool = False) -> str:
    """Make the plan the latest, and say under which name it is kept. A reply may have chat round its plan."""
    new = plan_from(text)
    if not new.tasks:
        return ""
    known = KnownPlans(repository)
    for name, kept in known.kept.items():
        if not kept.name:
            migrate_version_1(repository, kept, name)

    for old in reversed(known.plans):
        if _is_same(old, new, is_reply=is_reply):
            _write(repository, known, old, old.text, conversation)
            return f"This is the plan {old.name}. {_meaning_of_numbers(old)}"
    for old in reversed(known.plans):
        is_open = conversation and not old.path and known.kept[old.name].conversation == conversation
        if is_open and _is_revision(old, new):
            _write(repository, known, old, text, conversation)
            return f"The plan {old.name} is revised, and keeps its name. {_meaning_of_numbers(new)}"

    name = free_name(new.name, [*(plan.name for plan in known.plans), *stored_names(repository), *_files(repository)])
    _write(repository, known, new._replace(name=name), text, conversation)
    message = f"The plan is kept as {name}. {_meaning_of_numbers(new)}"
    previous = known.latest()
    if previous:
        message += f" The plan before it stays, as in `task 1 of {previous.name}`."
    return message


def save(repository: Repository, plan: Plan) -> str:
    """Write the plan to the plans folder under its own name, by which its runs know it, and say what is left to do."""
    path = plan.path or os.path.join(plans_folder(repository), f"{plan.name}.md")
    name = repository.relative(path)
    if plan.path:
        message = f"The plan {plan.name} is saved already, as {name}."
    elif os.path.lexists(path):
        raise RefusedError(f"Nothing was saved, as {name} is another document. Move that away, and try again.")
    else:
        write_atomically(path, f"{plan.text.strip()}\n".encode(errors="replace"))
        message = f"Saved the plan {plan.name} as {name}."
        note = issues.save_beside(repository, plan._replace(path=path))
        if note:
            message += f" {note} goes with it, and names its issues."
    if git(repository.top, "check-ignore", "--quiet", "--", path) is not None:
        return (
            f"{message} Git ignores that file, so no other clone will see it. To share it, run `git add --force` on "
            "it, or move it to a folder that git tracks and name that as `project.plans` in gatewright.yaml."
        )
    if plan.path or not repository.has_git:
        return message
    return f"{message} Commit it, and every clone has the plan once that is on the default branch."


def drop(repository: Repository, plan: Plan) -> str:
    if plan.path:
        raise RefusedError(f"The plan {plan.name} is the file {repository.relative(plan.path)}. Remove that first.")
    remove_kept(repository, KnownPlans(repository).kept[plan.name])
    issues.forget_issues(repository, plan)
    return f"The plan {plan.name} is dropped. Any runs and branches of its tasks stay."


def plan_with_text(repository: Repository, text: str) -> Plan | None:
    wanted = plan_from(text)
    return next((plan for plan in KnownPlans(repository).plans if _is_same(plan, wanted, is_reply=False)), None)


def _write(repository: Repository, known: KnownPlans, plan: Plan, text: str, conversation: str) -> None:
    kept = known.kept.get(plan.name)
    if not kept:
        name = free_name(plan.name, stored_names(repository))
        kept = KeptPlan(version=FORMAT_VERSION, name=name, kept_at=0, text=text)
    kept.text = text
    kept.conversation = conversation or kept.conversation
    # A clock may be too coarse to tell two plans apart, or have been put back.
    kept.kept_at = max([time.time(), *(other.kept_at + 0.001 for other in known.kept.values())])
    write_kept(repository, kept)


def _is_same(old: Plan, new: Plan, *, is_reply: bool) -> bool:
    if is_reply and old.titles == new.titles:
        return " ".join(old.text.split()) in " ".join(new.text.split())
    return digest(old.text) == digest(new.text)


def _is_revision(old: Plan, new: Plan) -> bool:
    """It has the same title and a task in common, or else most of its tasks."""
    shared = len(set(old.titles) & set(new.titles))
    has_same_title = plan_from(old.text).name == new.name
    return (has_same_title and shared > 0) or 2 * shared > max(len(old.tasks), len(new.tasks))


def _meaning_of_numbers(plan: Plan) -> str:
    named = [f"{task.number} “{clipped(task.title)}”" for task in plan.tasks[:_TASKS_NAMED]]
    if len(plan.tasks) > _TASKS_NAMED:
        named.append(f"and {counted(len(plan.tasks) - _TASKS_NAMED, 'other')}")
    return f"`task N` now means one of its tasks: {', '.join(named)}."


def _files(repository: Repository) -> list[str]:
    """The names that other documents in the plans folder have, under which a plan could not be saved."""
    try:
        return [name.removesuffix(".md") for name in os.listdir(plans_folder(repository)) if name.endswith(".md")]
    except OSError:
        return []
