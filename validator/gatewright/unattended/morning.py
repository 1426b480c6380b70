"""What goes with a person's verb, in a terminal, for a task that `run` has carried out."""

from collections.abc import Callable

from gatewright.errors import RefusedError
from gatewright.unattended import task_branch
from gatewright.unattended.stacking import trunk_of
from gatewright.unattended.task import bring_up_to_date, reopen
from gatewright.unattended.worktree import Worktree
from gatewright.workflow.engine.restoring import config_on_branch
from gatewright.workflow.git.refs import current_branch, worktree_tops
from gatewright.workflow.plans.progress import Progress, is_runners_branch, progress_of
from gatewright.workflow.plans.task_lists import all_plans, find_task
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.runs import Run
from gatewright.workflow.wording import listed

_SECONDS_FOR_SETUP = 1800

_Say = Callable[[str], None]


def run_name_on_this_branch(repository: Repository) -> str:
    """A stacked branch also has the records of the tasks below it."""
    branch = current_branch(repository)
    plans = all_plans(repository)
    progress = Progress(repository, plans)
    for plan in plans:
        for each in progress.of(plan):
            if each.branch == branch:
                return each.run_name
    return ""


def find_its_tree(run: Run) -> None:
    """Without this, a run whose worktree has been removed would be judged by the person's own tree."""
    notes = run.data.unattended
    has_own_tree = run.repository.worktree == run.data.worktree
    if not notes or not run.is_running or has_own_tree:
        return
    worktree = Worktree(run.opened_in, notes.branch)
    if not worktree.tip:
        raise RefusedError(f"The branch of {run.slug} is gone. `gatewright run` begins its task afresh.")
    if current_branch(run.opened_in) == notes.branch:  # the person has checked it out here instead
        with run.transaction():
            run.data.worktree = run.opened_in.worktree
            run.data.top = run.opened_in.top
        return
    profile = config_on_branch(run.opened_in, trunk_of(run.opened_in), run.root)
    reopen(run, worktree, profile, _SECONDS_FOR_SETUP)


def before_approval(run: Run, say: _Say) -> None:
    """What is approved must stand on the tasks below as they now are. The approval then gathers the evidence again."""
    notes = run.data.unattended
    if not notes or not run.data.task or not run.is_running:
        return
    worktree = Worktree(run.opened_in, notes.branch)
    if worktree.path != run.repository.top:
        return  # a tree of the person's own is never rebased for them
    worktree.undo_interrupted_rebase()
    worktree.require_own_branch()
    # A plan's file that is not committed is only in the tree where it was written.
    for tree in [run.opened_in, *map(Repository, worktree_tops(run.opened_in))]:
        found = find_task(tree, run.data.task)
        if found:
            plan, task = found
            board = progress_of(tree, plan)
            bring_up_to_date(run, worktree, [board[number - 1] for number in task.depends_on], say)
            _refuse_if_it_cannot_be_merged(run, worktree)
            return
    say(f"The plan {run.data.task.plan} no longer has this task, so its branch is approved where it stands.")


def _refuse_if_it_cannot_be_merged(run: Run, worktree: Worktree) -> None:
    """Resolving a conflict changes the lines that were approved, so that must come first."""
    trunk = trunk_of(run.opened_in)
    conflicted = worktree.conflicts_with(trunk)
    if conflicted:
        raise RefusedError(
            f"Not approved, as it conflicts with {trunk} in {listed(conflicted)}. Run `git rebase {trunk}` in "
            f"{worktree.path}, resolve that, and approve again. If its lines have changed, `gatewright run` first "
            "has them reviewed."
        )


def after_approval(run: Run, say: _Say) -> None:
    """Commit the record, since no agent is there to do it."""
    branch = run.data.history.branch
    if run.is_running or not run.data.task or not is_runners_branch(branch):
        return
    body = f"The record now names who approved this task of the plan {run.data.task.plan}."
    task_branch.commit_work(run, branch, f"Approve: {run.data.task.title}", body)
    say(f"Its record is committed on {branch}. To share it: `git push origin {branch}`")
