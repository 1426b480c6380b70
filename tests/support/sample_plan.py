"""Task lists of any shape for the sample project, and runs that carry their tasks out."""

import json
import shutil
from pathlib import Path

from gatewright.workflow.actor import Actor
from gatewright.workflow.engine.starting import Installation, start_task
from gatewright.workflow.plans.progress import progress_of
from gatewright.workflow.plans.task_lists import find_plan
from gatewright.workflow.repository import Repository
from support.files import git, write
from support.sample_blueprint import ADDED, PLAN
from support.sample_feature import PASSED, STEPS, review

JSON, CSV, MENU = "Export notes as JSON", "Export notes as CSV", "Offer both formats in one menu"

_TASK = """## {title}
{depends_on}
### Summary

Today a note cannot leave the notes file. This task changes that.

### Outcome

The command works.

### Context

A note is a title and a text.

### Constraints

Nothing that “{title}” writes may replace a file.

### Acceptance criteria

- Two notes give two entries.

### Checks

`python3 -m unittest discover -s tests`

### Out of scope

Choosing which notes.
"""


def task_list(title, tasks):
    """`tasks` maps each title to the text of its "Depends on" line."""
    parts = [f"# {title}\n\nNotes are UTF-8.\n"]
    for name, needs in tasks.items():
        parts.append(_TASK.format(title=name, depends_on=f"\nDepends on: {needs}\n" if needs else ""))
    return "\n".join(parts)


EXPORT = task_list("Export", {JSON: "", CSV: "", MENU: f"{JSON}; {CSV}"})


def here():
    return Repository(str(Path.cwd()))


def board(name="export"):
    return progress_of(here(), find_plan(here(), name))


def statuses(name="export"):
    return [each.status for each in board(name)]


def start(number, name="export", session="one", **options):
    plan = find_plan(here(), name)
    installation = Installation("/implement", "", can_witness=True)
    return start_task(here(), installation, Actor("ada", session), plan, plan.tasks[number - 1], **options)


def complete(hook, cli, slug):
    """All that an honest agent does in a run of /implement, up to its last stop."""
    blueprint = f"plans/{slug}.md"
    shutil.copy(PLAN, blueprint)
    assert "approved phase 1" in hook.type("/implement approve")
    write(Path.cwd(), STEPS["code"])
    assert cli("verify", blueprint).status == 0
    write(Path.cwd(), {blueprint: Path(blueprint).read_text() + ADDED})
    assert cli("prove", blueprint).status == 0 and cli("implement", "checks").status == 0
    review(hook, PASSED, role="reviewer")


def commit_all(message="Work"):
    git(Path.cwd(), "add", "-A")
    git(Path.cwd(), "commit", "-q", "-m", message)


def commit_record(branch, title, status, start_point="main", plan="export", **fields):
    """Put a record on a branch as another clone's run would have, and come back."""
    slug = title.lower().replace(" ", "-")
    approval = {"by": "Grace", "at": "2026-01-01T00:00:00Z"}
    stops = [{"name": "plan", **approval}, {"name": "work", **(approval if status == "finished" else {})}]
    record = {"gatewright-record": 3, "workflow": "implement", "name": slug, "status": status, "id": slug}
    record |= {"task": {"plan": plan, "title": title}, "stops": stops, **fields}
    git(Path.cwd(), "switch", "-q", "-C", branch, start_point)
    write(Path.cwd(), {f"plans/{slug}/record.json": json.dumps(record)})
    commit_all()
    git(Path.cwd(), "switch", "-q", "main")
