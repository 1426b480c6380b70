"""The plans that a working tree knows: those that are kept, and the task lists in the plans folder."""

import os
import posixpath
import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gatewright.documents.document import Document
from gatewright.documents.kinds import kind_of
from gatewright.documents.run import open_document
from gatewright.documents.task_list import TASK_SECTIONS, Dependencies, tasks
from gatewright.errors import GatewrightError, UsageError
from gatewright.git import git, git_paths
from gatewright.text.encoding import decoded
from gatewright.text.titles import wording
from gatewright.workflow.checking import load_profile, profile_root
from gatewright.workflow.git.branches import Branches
from gatewright.workflow.git.staging import object_of
from gatewright.workflow.plans.kept import KeptPlan, read_kept
from gatewright.workflow.plans.names import digest, free_name, safe_name, task_slugs
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.documents import read_text
from gatewright.workflow.state.models import TaskReference
from gatewright.workflow.state.slugs import slug_of


class PlanTask(NamedTuple):
    number: int
    title: str
    slug: str
    depends_on: list[int]
    unknown_dependencies: list[str]
    text: str
    """What the plan says above its tasks, and then the whole task."""


class Plan(NamedTuple):
    name: str
    path: str
    """Of its task list, or "" if it is only kept. If only the default branch has the file, nothing is at this path."""
    text: str
    tasks: list[PlanTask]

    def task_titled(self, title: str) -> PlanTask | None:
        """A title that differs only in letter case or punctuation will do."""
        for task in self.tasks:
            if task.title == title:
                return task
        wanted = wording(title)
        return next((task for task in self.tasks if wording(task.title) == wanted), None)

    @property
    def titles(self) -> list[str]:
        return [wording(task.title) for task in self.tasks]


class KnownPlans:
    """A kept plan that has been saved is listed once, as its file."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.problems: list[str] = []
        """A sentence for each kept plan that cannot be read."""
        self.kept: dict[str, KeptPlan] = {}
        """By the name under which each is listed."""
        self.plans = _saved_plans(repository)
        for kept in read_kept(repository, self.problems):
            self._add(kept)

    def latest(self) -> Plan | None:
        """The one that was made last. Editing an older one's file does not change what `task 2` means."""
        if len(self.plans) <= 1:
            return self.plans[0] if self.plans else None
        made_at = {name: kept.kept_at for name, kept in self.kept.items()}
        made_at |= _times_added(self._repository, [plan for plan in self.plans if plan.name not in self.kept])
        return max(self.plans, key=lambda plan: made_at.get(plan.name, 0))

    def _add(self, kept: KeptPlan) -> None:
        plan = plan_from(kept.text, kept.name)
        if not plan.tasks:
            return
        files = [other for other in self.plans if other.path and _is_saved_as(plan, other)]
        if files:
            self.kept[max(files, key=lambda file: file.name == plan.name).name] = kept
            return
        # A teammate may since have committed another plan under its name.
        name = free_name(plan.name, [other.name for other in self.plans])
        self.plans.append(plan._replace(name=name))
        self.kept[name] = kept


def all_plans(repository: Repository) -> list[Plan]:
    return KnownPlans(repository).plans


def latest_plan(repository: Repository) -> Plan | None:
    return KnownPlans(repository).latest()


def find_plan(repository: Repository, name_or_path: str) -> Plan:
    """A plan by its name, or the task list at a path, which need not be in the plans folder."""
    plans = all_plans(repository)
    paths = [os.path.realpath(os.path.join(folder, name_or_path)) for folder in (repository.start, repository.top)]
    for plan in plans:
        if plan.name == name_or_path or plan.path in paths:
            return plan
    for path in filter(os.path.isfile, paths):
        found = _task_list(path, read_text(path) or "")
        if found:
            return found
        if name_or_path.lower().endswith(".md"):
            raise UsageError(f"{name_or_path} is no task list. `gatewright check --kind tasks` says what it lacks.")
    for plan in plans:
        if plan.name.lower() == _name_of_file(name_or_path).lower() and "/" not in name_or_path:
            return plan
    if not plans:
        raise UsageError(
            f"There is no plan {name_or_path}, and no other. To make one, type `/plan` in your coding agent."
        )
    raise UsageError(f"There is no plan {name_or_path}. The plans are {', '.join(plan.name for plan in plans)}.")


def require_plan(repository: Repository, name_or_path: str) -> Plan:
    """The one that is named, or with no name the latest."""
    if name_or_path:
        return find_plan(repository, name_or_path)
    known = KnownPlans(repository)
    latest = known.latest()
    if not latest:
        message = "This repository has no plan yet. To make one, type `/plan` in your coding agent."
        raise UsageError(" ".join([message, *known.problems]))
    return latest


def plan_argument(repository: Repository, plan: Plan) -> str:
    """What names the plan in a command."""
    if plan.path and os.path.dirname(plan.path) != plans_folder(repository):
        return shlex.quote(repository.relative(plan.path))
    return plan.name


def plans_folder(repository: Repository) -> str:
    return os.path.realpath(profile_root(repository) / load_profile(repository).plans)


def reference_to(repository: Repository, plan: Plan, task: PlanTask) -> TaskReference:
    reference = TaskReference(plan=plan.name, title=task.title, digest=digest(task.text))
    if plan.path and repository.contains(plan.path):
        reference.file = repository.relative(plan.path)
    return reference


def find_task(repository: Repository, reference: TaskReference) -> tuple[Plan, PlanTask] | None:
    """The task that a run names, if this tree knows its plan."""
    plans = all_plans(repository)
    path = repository.absolute(reference.file)
    if reference.file and repository.contains(path) and all(plan.path != path for plan in plans):
        plans += filter(None, [_task_list(path, read_text(path) or "")])
    return task_among(plans, reference)


def task_among(plans: list[Plan], reference: TaskReference) -> tuple[Plan, PlanTask] | None:
    """A task is known by its plan's name and its title. Once the plan has another name, its text tells."""
    titled = [(plan, task) for plan in plans for task in filter(None, [plan.task_titled(reference.title)])]
    for plan, task in titled:
        if plan.name == reference.plan:
            return plan, task
    for plan, task in titled:
        if digest(task.text) == reference.digest:
            return plan, task
    return None


def plan_from(text: str, name: str = "", path: str = "") -> Plan:
    """With no name given, it is named after its title, or with no title after its first task."""
    document = _open(text)
    listed = tasks(document) if document else []
    if not document or not listed:
        return Plan(name, path, text, [])
    numbers = {task: number for number, task in enumerate(listed, 1)}
    dependencies = Dependencies(listed)
    preamble = document.text[: listed[0].section.heading.start].strip()
    found = []
    for task, slug in zip(listed, task_slugs([task.title for task in listed]), strict=True):
        needed, unknown = dependencies.of(task)
        own_text = document.text[task.section.heading.start : task.section.end].strip()
        whole_text = f"{preamble}\n\n{own_text}".lstrip()
        found.append(PlanTask(numbers[task], task.title, slug, [numbers[each] for each in needed], unknown, whole_text))

    opening = document.sections[0]
    is_title = opening.heading.level == 1 and not document.titles[opening].startswith("milestone")
    title = opening.heading.title if is_title and opening != listed[0].section else listed[0].title
    return Plan(name or safe_name(slug_of(title), "plan"), path, text, found)


def _open(text: str) -> Document | None:
    try:
        # The root is given so that the profile of whatever folder this process is in is not read.
        return open_document("plan", Path(os.path.abspath(os.sep)), re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))
    except GatewrightError:
        return None


def _task_list(path: str, text: str) -> Plan | None:
    # Most files of the folder are blueprints, and parsing them all would be slow.
    in_lower_case = text.lower()
    parts = [title for title in TASK_SECTIONS if title.lower().split()[0] in in_lower_case]
    if 2 * len(parts) < len(TASK_SECTIONS):
        return None
    document = _open(text)
    if not document or kind_of(document).name != "tasks":
        return None
    plan = plan_from(text, _name_of_file(path), path)
    return plan if plan.tasks else None


def _name_of_file(path: str) -> str:
    name = os.path.basename(path)
    if name.lower().endswith(".md"):
        name = name[: -len(".md")]
    return safe_name(name, "plan")


def _saved_plans(repository: Repository) -> list[Plan]:
    folder = plans_folder(repository)
    texts = _on_default_branch(repository, folder)
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.lower().endswith(".md") and os.path.isfile(os.path.join(folder, name)):
                with suppress(OSError):
                    texts[name] = read_text(os.path.join(folder, name)) or ""
    plans: list[Plan] = []
    for name, text in sorted(texts.items()):
        plan = _task_list(os.path.join(folder, name), text)
        if plan:
            plans.append(plan._replace(name=free_name(plan.name, [other.name for other in plans])))
    return plans


def _on_default_branch(repository: Repository, folder: str) -> dict[str, str]:
    """The text of each Markdown file that the default branch has in the folder and this tree lacks, by its name."""
    if not repository.contains(folder):
        return {}
    branches = Branches(repository)
    from_top = repository.relative(os.path.join(folder, ""))
    pairs = [("", tip.tree) for tip in branches.defaults]
    objects = {}
    for files in branches.differences(pairs, "--", f":(top,literal){from_top}").values():
        for name, entry in files.items():
            is_in_folder = posixpath.dirname(name) == from_top.rstrip("/")
            if is_in_folder and name.lower().endswith(".md") and not os.path.exists(repository.absolute(name)):
                objects[posixpath.basename(name)] = object_of(entry)
    contents = branches.contents(objects.values())
    texts = {name: decoded(contents.get(blob, b"")) for name, blob in objects.items()}
    return {name: text.replace("\r\n", "\n") for name, text in texts.items()}


def _is_saved_as(kept: Plan, file: Plan) -> bool:
    """A file may have been edited since it was saved, or have been written by hand under any name."""
    if file.name == kept.name:
        return not set(kept.titles).isdisjoint(file.titles)
    return [digest(task.text) for task in kept.tasks] == [digest(task.text) for task in file.tasks]


def _times_added(repository: Repository, plans: list[Plan]) -> dict[str, float]:
    """When each task list was written that is not committed, and when the newest of the others was committed.

    A committed file's own time says only when it was checked out.
    """
    by_file = {repository.relative(plan.path): plan for plan in plans}
    if not by_file:
        return {}
    pathspecs = [f":(top,literal){name}" for name in by_file]
    committed = git_paths(repository.top, "ls-tree", "-z", "--name-only", "HEAD", "--", *by_file) or []
    times = {}
    for name, plan in by_file.items():
        if name not in committed and os.path.exists(plan.path):
            times[plan.name] = os.path.getmtime(plan.path)

    starts = ["HEAD", *(tip.name for tip in Branches(repository).defaults)]
    options = ("-1", "-z", "--format=%ct", "--name-only", "--no-renames", "--diff-filter=A", "--no-show-signature")
    newest = os.fsdecode(git(repository.top, "log", *options, *starts, "--", *pathspecs) or b"")
    committed_at, *names = newest.replace("\0\n", "\0").split("\0")
    for name in names:
        if name in by_file:
            times[by_file[name].name] = float(committed_at)
    return times
