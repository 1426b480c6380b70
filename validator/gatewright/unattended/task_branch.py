"""A run in its task's worktree: gathering its evidence, and committing what it has."""

import time

from gatewright.atomic import write_atomically
from gatewright.errors import RefusedError
from gatewright.running import run_command
from gatewright.unattended import worktree
from gatewright.unattended.stacking import count_commits_as_work
from gatewright.workflow.engine import new_commands, readiness, record_file
from gatewright.workflow.evidence.registry import kinds_needed_by
from gatewright.workflow.git.refs import git_line
from gatewright.workflow.state.documents import read_text
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.snapshots import load_snapshot
from gatewright.workflow.state.work import Work
from gatewright.workflow.wording import in_backticks

UNFINISHED = "Unfinished: "
"""Begins the subject of a commit that only keeps work safe."""

_SECONDS_FOR_SETUP = 1800
_LINES_SHOWN = 12


def set_up(commands: list[str], folder: str, seconds: float) -> None:
    """Make a fresh worktree ready with the profile's `setup`."""
    deadline = time.monotonic() + min(seconds, _SECONDS_FOR_SETUP)
    for command in commands:
        outcome = run_command(command, folder, deadline - time.monotonic())
        if outcome.status != 0:
            how = "ran out of time" if outcome.status is None else "failed"
            lines = outcome.output.strip().splitlines()[-_LINES_SHOWN:]
            raise RefusedError("\n".join([f"The profile's set-up command `{command}` {how} in {folder}", *lines]))


def restore_ignored_documents(run: Run) -> None:
    """If git ignores the plans folder, a new worktree has only the blueprint's copy beside the record."""
    for stop in run.stops:
        text = read_text(run.documents.copy_path(stop))
        if text is not None and run.documents.read(stop) is None:
            write_atomically(run.documents.path(stop), text.encode())


def what_is_missing(run: Run, seconds: float) -> list[str]:
    """What keeps the work from being complete, once the commands that have no result for this tree have been run."""
    stop = run.current_stop
    if stop.index != run.stops[-1].index:
        found = [obstacle.text for obstacle in readiness.obstacles(Work(run))]
        return found or [f"{stop.title} has not passed."]
    unseen = new_commands.unapproved(run, new_commands.commands_of(run))
    if unseen:
        return [f"No person has approved {in_backticks(unseen)}, so that was not run. Select tests for the checks."]
    deadline = time.monotonic() + seconds
    work = Work(run)
    for kind in kinds_needed_by(stop):
        kind.gather(work, deadline)
    return [obstacle.text for obstacle in readiness.obstacles(Work(run))]


def uncommitted_files(work: Work) -> list[str]:
    """Without what was there before the run, such as a file that the set-up wrote."""
    run = work.run
    start = load_snapshot(run.repository, run.data.start_snapshot)
    not_its_own = start.files.keys() - set(work.whole_tree.changed_since(start, start.files))
    return [name for name in work.status.dirty if name not in not_its_own]


def take_back_unfinished_commits(run: Run, branch: str) -> None:
    """So that a complete task is one commit. Their files stay, and any that another branch or a remote has is left."""
    worktree.require_branch(run.repository, branch)
    base = run.data.history.base
    subjects = git_line(run.repository, "log", "--format=%s", f"{base}..HEAD").splitlines()
    others = (f"--exclude={branch}", "--branches", "--remotes")
    only_here = git_line(run.repository, "rev-list", f"{base}..HEAD", "--not", *others).splitlines()
    if subjects and len(only_here) == len(subjects) and all(subject.startswith(UNFINISHED) for subject in subjects):
        worktree.change(run.repository.top, "reset", "--quiet", "--soft", base)
        count_commits_as_work(run, base)


def commit_work(run: Run, branch: str, subject: str, body: str) -> bool:
    """Commit the work with its documents and its record. Returns whether there was anything to commit."""
    worktree.require_branch(run.repository, branch)
    if run.is_running:
        record_file.refresh(run)
    names = uncommitted_files(Work(run))
    if not names:
        return False
    base = run.data.history.base
    worktree.commit(run.repository, names, f"{subject}\n\n{body}")
    count_commits_as_work(run, base)
    return True
