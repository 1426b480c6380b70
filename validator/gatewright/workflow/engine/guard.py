"""Decides whether a tool call is denied at the current stop. A stop protects the files, the history and the remote."""

import os
from collections.abc import Sequence

from gatewright.git import git
from gatewright.workflow.events import Event
from gatewright.workflow.git.cache_files import is_cache_file
from gatewright.workflow.git.refs import current_branch, operation_in_progress, trunk_names
from gatewright.workflow.repository import Repository
from gatewright.workflow.shell import publishing
from gatewright.workflow.shell.writes import Write
from gatewright.workflow.state.definition import DEFAULT_REVIEWERS, PROSE, TESTS
from gatewright.workflow.state.runs import Run
from gatewright.workflow.wording import listed


def denial_reason(event: Event, run: Run) -> str:
    """One line that says why the call is denied and what the person can do about it, or "" if it may go ahead."""
    reason = _skill_of_later_stop(event, run)
    if reason:
        return f"Denied by Gatewright: {reason}"
    reason = _forbidden_push(event, run) or _forbidden_commit(event, run) or _forbidden_write(event, run)
    if reason:
        return f"Denied by Gatewright: {reason} For other work, type `{run.command} pause`."
    return ""


def question(event: Event, run: Run) -> str:
    """What the person must be asked before a call that is not denied, whatever their rules allow, or ""."""
    if not remote_change(event):
        return ""
    from gatewright.workflow.engine import sharing  # few calls need to wait for this

    actions = " and ".join(sharing.judge(event, run.repository).actions)
    return f"Gatewright: this would {actions} before {run.slug} is finished, which only the person can allow."


def remote_change(event: Event) -> str:
    """The command or tool with which the call would change something on a remote, or ""."""
    if event.mcp_action and publishing.mcp_tool_changes_remote(event.tool, event.mcp_action):
        return event.mcp_action
    return publishing.command_changing_remote(event.calls)


def why_no_commit(run: Run, repository: Repository, branch: str, files: Sequence[str] | None) -> str:
    """Why a commit of these files does not belong on this branch of a repository now, or "".

    `files` are named from the top of that repository, and are None if they are not known yet.
    """
    closed_until = _code_is_closed_until(run)
    if closed_until and files is not None:
        rule = f"before {closed_until}, a commit may contain only the run's documents"
        others = [name for name in files if not _is_document(run, repository, name)]
        if others:
            return f"{rule}, and not {listed(others)}."
        if not files:
            return f"{rule}. Stage them by name, and use `git commit`."
    if branch in trunk_names(repository) or (closed_until and not branch):
        place = branch or "a detached HEAD"
        return f"a checkpoint commit belongs on a work branch, not on {place}; `git switch -c NAME` makes one."
    return ""


def working_tree_of(project: Repository, path: str) -> Repository | None:
    """The project's working tree that a path lies in, if any. A submodule counts as part of its parent."""
    if os.path.isdir(path) and not os.path.islink(path):
        tree = Repository(path)
    else:
        tree = Repository(os.path.dirname(path))
    if tree.is_same_repository(project):
        return tree
    if project.contains(path):
        return project
    return None


def is_outside_the_project(tree: Repository, path: str) -> bool:
    """Whether a path in a tree is no part of the project: ignored, left by a test run, or the host's own notes."""
    host_folder = os.path.realpath(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))
    if path.startswith((os.path.join(host_folder, "plans", ""), os.path.join(host_folder, "projects", ""))):
        return True
    if path == tree.top:
        return False
    name = tree.relative(path)
    if is_cache_file(name) and "settings.local" not in name:  # the agent must not grant itself permissions
        is_tracked = git(tree.top, "ls-files", "--", name)
        return not is_tracked
    return _is_ignored(path)


def _code_is_closed_until(run: Run) -> str:
    """The stop that will open the code, or "" if the run has come that far."""
    code_stops = [stop for stop in run.stops if set(stop.may_write) - {TESTS, PROSE}]
    if not code_stops:
        return "the end"
    if run.current_stop.is_before(code_stops[0]):
        return str(code_stops[0])
    return ""


def _is_document(run: Run, repository: Repository, name: str) -> bool:
    """Whether a file of some repository in the project is one of the run's documents, or its record."""
    if not repository.is_same_repository(run.repository):
        name = run.repository.relative(os.path.join(repository.top, name))
    return run.documents.includes(name)


def _skill_of_later_stop(event: Event, run: Run) -> str:
    if not event.skill:
        return ""
    skill = event.skill.removeprefix(run.data.prefix)
    stops = [stop for stop in run.stops if stop.skill == skill]
    if stops and run.current_stop.is_before(stops[0]):
        way_on = f"`{run.command} approve` goes on, a phase at a time."
        if run.is_approved_ahead:
            way_on = f"Finish {run.current_stop} first, which then passes by itself."
        return f"`{event.skill}` belongs to {stops[0]}. {way_on}"
    return ""


def _forbidden_push(event: Event, run: Run) -> str:
    if not remote_change(event):
        return ""
    from gatewright.workflow.engine import sharing  # few calls need to wait for this

    verdict = sharing.judge(event, run.repository)
    if verdict.denied_command:
        return f"`{verdict.denied_command}` would reach a remote before {run.slug} is finished. {verdict.reason}"
    return ""


def _forbidden_commit(event: Event, run: Run) -> str:
    commits = publishing.commit_calls(event.calls)
    if event.mcp_action and publishing.mcp_tool_commits(event.mcp_action):
        commits.append(publishing.CommitCall(event.cwd))
    for commit in commits:
        tree = working_tree_of(run.repository, commit.folder)
        if tree and not tree.has_git:
            tree = Repository(commit.folder)  # a plain folder may hold several repositories
        if not tree or operation_in_progress(tree):  # a merge or a rebase may be finished
            continue
        branch = commit.branch or current_branch(tree)
        reason = why_no_commit(run, tree, branch, _files_to_judge(run, tree, commit))
        if reason:
            return reason
    return ""


def _files_to_judge(run: Run, tree: Repository, commit: publishing.CommitCall) -> list[str] | None:
    if not _code_is_closed_until(run):
        return None  # any file may be committed, so git need not be asked
    if commit.verb != "commit" or Repository(commit.folder).top != tree.top:
        return []  # a cherry-pick, say, or a commit in a submodule, is no way to save a document
    from gatewright.workflow.engine import commit_contents  # few calls need to wait for this

    return commit_contents.files_of(commit)


def _forbidden_write(event: Event, run: Run) -> str:
    for write in event.writes:
        tree = working_tree_of(run.repository, write.path)
        if not tree:
            continue
        reason = _why_closed(event, run, tree, write)
        if reason:
            return reason
    return ""


def _why_closed(event: Event, run: Run, tree: Repository, write: Write) -> str:
    """A sentence that says why the file may not be written, or "" if it may."""
    name = tree.relative(write.path)
    lead = f"this would change `{name}`"
    if write.path == tree.top:
        lead = "this would change the project's files"
    if _is_from_reviewer(event, run) and not is_outside_the_project(tree, write.path):
        return f"{lead}, and a reviewer works in a scratch folder outside the project."
    if (write.removes or write.restores) and _holds_only_the_agents_edits(run, name):
        return ""

    # A write in another worktree is judged as if it were in the run's own. Only a subagent may work there.
    path = os.path.normpath(os.path.join(run.repository.top, name))
    is_open = run.may_write(path)
    if is_open and (tree.top == run.repository.top or event.agent_id):
        return ""
    if run.documents.is_written_by_gatewright(path):
        return f"{lead}, which only Gatewright writes."
    owner = run.documents.owning_stop(path)
    if not owner and (is_outside_the_project(tree, write.path) or _is_conflicted(tree, name)):
        return ""

    if is_open:
        return f"{lead} in {tree.top}, but the work of {run.slug} is in {run.repository.top}."
    if owner:
        return f"{lead}, which belongs to {owner}."
    if run.current_stop.allows_tests_within(name):
        from gatewright.workflow.engine.inline_tests import changes_only_tests  # few calls need to wait for this

        if changes_only_tests(event, write):
            return ""
        return f"{lead}, in which only `#[cfg(test)]` items may be edited. Its code is {_when_it_opens(run, path)}"
    return f"{lead}, {_when_it_opens(run, path)}"


def _is_from_reviewer(event: Event, run: Run) -> bool:
    return bool(event.agent_id) and event.agent_type.endswith((*run.current_stop.reviewers, *DEFAULT_REVIEWERS))


def _holds_only_the_agents_edits(run: Run, name: str) -> bool:
    """Whether removing or restoring a file or folder would lose nothing but the agent's own forbidden edits."""
    undoable = run.data.undoable_edits
    if not undoable:
        return False
    if any(f"{name}/".startswith(f"{edit}/") for edit in undoable):  # one of them may be a whole submodule
        return True
    files_inside = []
    for folder, _, file_names in os.walk(run.repository.absolute(name)):
        files_inside += [run.repository.relative(os.path.join(folder, file_name)) for file_name in file_names]
    return bool(files_inside) and set(files_inside) <= set(undoable)


def _is_ignored(path: str) -> bool:
    innermost = Repository(os.path.dirname(path))  # git does not answer for a path in a submodule
    if not innermost.has_git:
        return False
    spellings = [path]
    if not os.path.lexists(path):
        spellings.append(f"{path}/")  # it may become a folder
    return git(innermost.top, "check-ignore", "--", *spellings) is not None


def _is_conflicted(tree: Repository, name: str) -> bool:
    if name == tree.top:
        return False
    return bool(git(tree.top, "--literal-pathspecs", "ls-files", "--unmerged", "--", name))


def _when_it_opens(run: Run, path: str) -> str:
    name = run.documents.from_root(path)
    current = run.current_stop
    if run.is_reopened(current):
        return f"which must wait until the change to {run.documents.name(current)} is approved."
    allowing = [stop for stop in run.stops if stop.allows(name)]
    if not allowing:
        return f"which no phase of `{run.command}` may change."
    for stop in allowing:
        if current.is_before(stop):
            return f"which must wait until {stop}."
    return f"which was settled in {allowing[-1]}; `{run.command} back {allowing[0].name}` reopens it."
