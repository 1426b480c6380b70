"""What a tool call really did. No list of commands is complete, so the tree is compared after each call."""

import os

from gatewright.errors import GatewrightError
from gatewright.workflow.engine import guard
from gatewright.workflow.events import AFTER_TOOL, Event, Reply
from gatewright.workflow.git import history
from gatewright.workflow.git.history import BranchCommit
from gatewright.workflow.git.position import HeadMark
from gatewright.workflow.git.refs import worktree_tops
from gatewright.workflow.git.snapshot import Snapshot, change_time, last_touched
from gatewright.workflow.git.status import Status
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.event_files import CallStart, Marks, last_marks, read_call_start, renew_marks
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.snapshots import load_snapshot
from gatewright.workflow.state.work import Work
from gatewright.workflow.wording import listed

_MAX_EDITS_KEPT = 1000
_HOW_TO_UNDO = (
    "If this was your doing, undo it: `rm` or `git restore` for a file that the person had not changed, "
    "`git reset --soft` for a commit. Otherwise leave it, and tell them."
)


def after_tool(event: Event, run: Run, reply: Reply) -> None:
    start = read_call_start(run.repository, event.call_id)
    missed_denial = ""
    if not start and event.name == AFTER_TOOL:
        missed_denial = guard.denial_reason(event, run)
        if not missed_denial and guard.question(event, run):
            reply.tell_both("Gatewright's hook gave no answer in time, so it did not ask before that reached a remote.")
    if missed_denial:
        reply.tell_both(f"Gatewright's hook gave no answer in time, so a denied call went through. {missed_denial}")
    if event.has_unknown_effects or missed_denial:
        _report_forbidden_effects(event, run, start or CallStart(0, last_marks(run.repository)), reply)

    # Checking a document and weighing evidence are slow to import, and most calls need neither.
    if _wrote_current_document(event, run, start):
        from gatewright.workflow.engine.readiness import check_written_document

        check_written_document(run, reply)
    if run.current_stop.passes_on_evidence:
        from gatewright.workflow.engine.approval import pass_on_evidence_and_tell

        pass_on_evidence_and_tell(run, reply)
    if run.is_approved_ahead:
        from gatewright.workflow.engine import until

        until.after_tool(event, run, reply)


def touched_since(repository: Repository, names: list[str], time_ns: int) -> list[str]:
    """Those of the files that the call touched. The person may have edited others before it began."""
    return [name for name in dict.fromkeys(names) if last_touched(repository, name) >= time_ns]


def _report_forbidden_effects(event: Event, run: Run, start: CallStart, reply: Reply) -> None:
    try:
        effects = _forbidden_effects(event, run, start)
    except GatewrightError as error:
        reply.tell_both(f"Gatewright cannot tell what that call changed: {error}")
        return
    if effects:
        reply.tell_both(f"Gatewright: that call {' and '.join(effects)}, which is not allowed at {run.current_stop}.")
        reply.for_agent.append(_HOW_TO_UNDO)


def _forbidden_effects(event: Event, run: Run, start: CallStart) -> list[str]:
    """What the call changed or committed that this stop does not allow. It is also remembered for the stop."""
    status = Status(run.repository)
    marks = renew_marks(run.repository)
    before = start.marks.get(run.repository.top) or run.data.history.last_mark()
    head_moved = status.head != before.head or _has_moved(before, marks[run.repository.top])
    if status.operation:
        if head_moved or touched_since(run.repository, status.conflicted, start.time_ns):
            run.announcements.append(Work(run, status).conflict_message())
        return []

    commits = []
    if head_moved:
        commits = history.commits_by_call(run.repository, status, before, start.second, run.data.history)
    work = Work(run, status, [each.commit for each in commits])
    turn_start = load_snapshot(run.repository, run.data.turn_snapshot)
    edits = _forbidden_edits(work, turn_start, start, commits)
    early_commits = [each.commit for each in commits if _is_early(run, run.repository, each)]
    in_children = _early_commits_in_children(run, start, marks)
    if edits or early_commits or in_children:
        with run.transaction():
            run.data.forbidden_edits = sorted({*run.data.forbidden_edits, *edits})[:_MAX_EDITS_KEPT]
            run.data.undoable_edits += [name for name in edits[:_MAX_EDITS_KEPT] if name not in turn_start.files]
            run.data.early_commits += [commit.key for commit in early_commits] + list(in_children)
            run.data.history.present_commits.update(in_children)

    effects = []
    changed = edits + _forbidden_edits_in_other_worktrees(event, run, start)
    if changed:
        effects.append(f"changed {listed(changed)}")
    shown = list(dict.fromkeys([*map(str, early_commits), *in_children.values()]))
    if shown:
        effects.append(f"made the commit {listed(shown)}")
    return effects


def _is_early(run: Run, repository: Repository, made: BranchCommit) -> bool:
    return bool(guard.why_no_commit(run, repository, made.branch, made.commit.files))


def _has_moved(before: HeadMark, now: HeadMark) -> bool:
    return (before.head, before.reflog, before.tips) != (now.head, now.reflog, now.tips)


def _early_commits_in_children(run: Run, start: CallStart, marks: Marks) -> dict[str, str]:
    """Those in the repositories of a plain folder: the text that shows each, by a key of the form HASH:FOLDER."""
    found = {}
    for top, now in marks.items():
        before = start.marks.get(top, HeadMark())
        if top == run.repository.top or not _has_moved(before, now):
            continue
        child = Repository(top)
        was_there_unseen = top not in start.marks and change_time(child.git_dir) < start.time_ns
        status = Status(child)
        if was_there_unseen or status.operation:
            continue
        name = run.repository.relative(top)
        commits = history.commits_by_call(child, status, before, start.second, run.data.history)
        new_keys = {each.commit.key for each in commits} - set(run.data.history.own_commits)
        if new_keys:  # so that a checkpoint is known again if it reaches the trunk
            with run.transaction():
                run.data.history.own_commits += sorted(new_keys)
        for each in commits:
            if _is_early(run, child, each):
                found[f"{each.commit.hash}:{name}"] = f"{each.commit} in {name}"
    return found


def _forbidden_edits(work: Work, turn_start: Snapshot, start: CallStart, commits: list[BranchCommit]) -> list[str]:
    run = work.run
    suspects = set(touched_since(run.repository, [*work.status.dirty, *turn_start.files], start.time_ns))
    for each in commits:
        suspects.update(each.commit.files)
    suspects = {name for name in suspects if not run.documents.is_written_by_gatewright(run.repository.absolute(name))}
    closed = [name for name in suspects if not work.is_allowed_change(name)]
    if not closed:
        return []
    changed = work.whole_tree.changed_since(turn_start, closed)

    # Undoing an earlier forbidden edit changes the file too, and is what the agent was asked to do.
    changed_again = set(changed) & set(run.data.forbidden_edits)
    if not changed_again:
        return changed
    undone = changed_again - set(work.whole_tree.changed_since(work.tree_at_last_stop(), changed_again))
    return [name for name in changed if name not in undone]


def _forbidden_edits_in_other_worktrees(event: Event, run: Run, start: CallStart) -> list[str]:
    """Other conversations work in those too, so one is looked at only if the call ran in it or names it."""
    own = run.repository
    call_tree = Repository(event.cwd).top
    call_text = str(event.tool_input)
    found = []
    for top in _other_worktrees(own):
        is_named = os.path.basename(top) in call_text.replace(own.top, "") or "../.." in call_text
        if top != call_tree and not is_named:
            continue
        tree = Repository(top)
        if not tree.is_same_repository(own):
            continue
        for name in touched_since(tree, Status(tree).dirty, start.time_ns):
            if not run.may_write(own.absolute(name)):
                found.append(f"{top}/{name}")
    return found


def _other_worktrees(repository: Repository) -> list[str]:
    if not repository.has_git:
        return []
    return sorted(set(worktree_tops(repository)) - {repository.top})


def _wrote_current_document(event: Event, run: Run, start: CallStart | None) -> bool:
    path = run.documents.path(run.current_stop)
    if not path:
        return False
    if any(write.path == path for write in event.writes):
        return True
    if not start or not event.has_unknown_effects:
        return False
    return os.path.exists(path) and change_time(path) >= start.time_ns
