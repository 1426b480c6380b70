"""Tells sharing from publishing. Sharing is pushing a work branch or opening a draft pull request, and nothing else."""

import os
import re
from typing import NamedTuple

from gatewright.workflow.engine.pushes import (
    UNKNOWN_BRANCH,
    NotSharingError,
    Push,
    is_local_branch,
    require_work_branch,
)
from gatewright.workflow.events import Event
from gatewright.workflow.git.refs import current_branch
from gatewright.workflow.repository import Repository
from gatewright.workflow.shell import publishing
from gatewright.workflow.shell.calls import Call
from gatewright.workflow.shell.options import Options
from gatewright.workflow.shell.paths import real_path


class _RequestCommand(NamedTuple):
    """A command that opens a pull request. Each field is a list of options, with spaces between them."""

    draft: str
    branch: str
    other_switches: str
    other_values: str


_GH = _RequestCommand(
    draft="-d --draft --draft=true",
    branch="-H --head",
    other_switches="-f --fill --fill-first --fill-verbose --no-maintainer-edit",
    other_values="-t --title -b --body -F --body-file -B --base -R --repo -T --template "
    "-r --reviewer -a --assignee -l --label -m --milestone -p --project",
)
_GLAB = _RequestCommand(
    draft="--draft --draft=true --wip",
    branch="-s --source-branch",
    other_switches="-f --fill --fill-commit-body -y --yes --push --no-editor --remove-source-branch "
    "--squash-before-merge --allow-collaboration",
    other_values="-t --title -d --description -b --target-branch -R --repo --reviewer -a --assignee -l --label "
    "-m --milestone",
)
_REQUEST_COMMANDS = {"gh pr create": _GH, "gh pr new": _GH, "glab mr create": _GLAB, "glab mr new": _GLAB}

# After any other git command, the branch or the settings may no longer be what the hook has seen.
_VERBS_THAT_MOVE_NO_PUSH = (
    *("add", "commit", "status", "diff", "log", "show", "fetch", "pull", "push", "merge", "restore", "reset", "rm"),
    *("mv", "rev-parse", "rev-list", "ls-files", "ls-remote"),
)
_LISTINGS = (["branch"], ["branch", "--show-current"], ["branch", "-vv"], ["remote"], ["remote", "-v"])
_SETS_GITS_ENVIRONMENT = r"\b(?:GIT_(?:DIR|COMMON_DIR|WORK_TREE|NAMESPACE|CONFIG\w*)|(?:XDG_CONFIG_)?HOME) *="

_MCP_DRAFT_KEYS = ("draft", "isDraft", "is_draft")
_MCP_FOLDER_KEYS = ("path", "repo_path")
_MCP_PLAIN_PUSH_KEYS = {"remote", "branch", "setUpstream", "set_upstream", *_MCP_FOLDER_KEYS}
_MCP_PLAIN_UPLOAD_KEYS = {"owner", "repo", "project_id", "branch", "files", "message", "commit_message"}

_ONLY_SHARING = "Until then, only a push of a work branch or a draft pull request may be put to the person."
_ONLY_A_DRAFT = "Only a draft may be opened until then."


class Sharing(NamedTuple):
    """What a tool call would do to a remote."""

    actions: list[str]
    """For the person to allow, such as "push to origin/export"."""
    denied_command: str = ""
    reason: str = ""


def judge(event: Event, project: Repository) -> Sharing:
    """For a call that would change something on a remote. If any part of it is denied, all of it is."""
    actions = []
    command = event.mcp_action
    try:
        if event.mcp_action:
            actions += _shared_by_mcp_tool(event, project)
        for index, call in enumerate(event.calls):
            command = publishing.command_changing_remote([call])
            if command:
                actions += _shared_by_command(event, index, project)
    except NotSharingError as error:
        return Sharing([], command, str(error))
    return Sharing(list(dict.fromkeys(actions)))


def _shared_by_command(event: Event, index: int, project: Repository) -> list[str]:
    call = event.calls[index]
    request_command = _request_command(call)
    if not request_command and (call.program, call.verb) != ("git", "push"):
        raise NotSharingError(_ONLY_SHARING)
    tree = _tree_of(call.folder, project)
    if re.search(_SETS_GITS_ENVIRONMENT, event.shell_command) or _overrides_settings(call):
        raise NotSharingError("It gives git other settings, so where it would go cannot be told.")

    checkout = _Checkout(tree, event.calls[:index])
    actions = []
    for branch in checkout.possible_branches:
        if request_command:
            actions.append(_draft_request(call, request_command, tree, branch))
        else:
            actions += _pushes(Push(tree, call.words[1:], branch, checkout.new_branches))
    return actions


def _request_command(call: Call) -> _RequestCommand | None:
    repositories = call.value_of("-R|--repo")
    operands = [word for word in call.operands if word not in repositories]
    return _REQUEST_COMMANDS.get(" ".join([call.program, *operands[:2]]))


def _draft_request(call: Call, command: _RequestCommand, tree: Repository, checked_out: str) -> str:
    switches = f"{command.draft} {command.other_switches}".split()
    options = Options(call.words, switches, f"{command.branch} {command.other_values}".split())
    if not options.has(*command.draft.split()):
        raise NotSharingError(f"{_ONLY_A_DRAFT} Add `--draft`.")
    if options.unknown or options.operands[2:]:
        word = [*options.unknown, *options.operands[2:]][0]
        raise NotSharingError(f"With `{word}` it is not plainly a draft and no more.")
    # These commands may push the branch too. One in a fork is named as OWNER:BRANCH.
    named = options.value(*command.branch.split()).rpartition(":")[2]
    return f"open a draft pull request from {require_work_branch(tree, named or checked_out)}"


def _shared_by_mcp_tool(event: Event, project: Repository) -> list[str]:
    given = {key: value for key, value in event.tool_input.items() if value}
    if re.search(r"create_(?:pull|merge)_request$", event.mcp_action):
        has_draft_title = "merge_request" in event.mcp_action and str(given.get("title")).startswith("Draft:")
        if not has_draft_title and not any(given.get(key) is True for key in _MCP_DRAFT_KEYS):
            raise NotSharingError(_ONLY_A_DRAFT)
        return ["open a draft pull request"]

    # A server's own defaults are not known, so the call itself must name the branch.
    branch = str(given.get("branch", UNKNOWN_BRANCH))
    if event.mcp_action.endswith("push_files") and given.keys() <= _MCP_PLAIN_UPLOAD_KEYS:
        return [f"push files to {require_work_branch(project, branch)}"]
    if event.mcp_action.endswith("push") and given.keys() <= _MCP_PLAIN_PUSH_KEYS:
        folder = next((str(given[key]) for key in _MCP_FOLDER_KEYS if key in given), ".")
        tree = _tree_of(real_path(event.cwd, folder), project)
        words = [str(given.get("remote", "origin")), require_work_branch(tree, branch)]
        return _pushes(Push(tree, words, current_branch(tree)))
    raise NotSharingError(_ONLY_SHARING)


def _pushes(push: Push) -> list[str]:
    return [f"push to {destination}" for destination in push.destinations()]


def _tree_of(folder: str, project: Repository) -> Repository:
    if os.path.isdir(folder):
        tree = Repository(folder)
        if tree.has_git and (tree.is_same_repository(project) or project.contains(folder)):
            return tree
    raise NotSharingError("It does not plainly run in a repository of this project.")


def _overrides_settings(call: Call) -> bool:
    """Whether git is given an option of its own, before the verb, that could change what the verb does."""
    all_words = call.command.words[1:]
    before_verb = all_words[: len(all_words) - len(call.words)]
    return bool(Options(before_verb, ("--no-pager", "-P"), ("-C",)).unknown)


class _Checkout:
    """What may be checked out in a tree once the earlier commands of a script have run."""

    def __init__(self, tree: Repository, earlier_calls: list[Call]) -> None:
        self._tree = tree
        self.possible_branches = [current_branch(tree)]
        self.new_branches: list[str] = []
        for index, call in enumerate(earlier_calls):
            if call.program in ("gh", "glab") and "checkout" in call.operands:
                self.possible_branches = [UNKNOWN_BRANCH]
            elif call.program == "git":
                self._follow(call, is_certain=_has_succeeded_by_the_end(earlier_calls, index))

    def _follow(self, call: Call, *, is_certain: bool) -> None:
        if call.verb in _VERBS_THAT_MOVE_NO_PUSH or call.words in _LISTINGS:
            return
        if call.verb not in ("switch", "checkout"):
            raise NotSharingError(f"`git {call.verb}` may change where it would go. Give it in a command of its own.")
        if is_certain and call.folder and Repository(call.folder).top == self._tree.top:
            self.possible_branches = []
        self.possible_branches.append(self._branch_after(call))

    def _branch_after(self, switch: Call) -> str:
        creating = ("-c", "-C", "-b", "-B", "--create")
        options = Options(switch.words[1:], ("-q", "--quiet", "--no-track"), creating)
        if options.unknown:
            return UNKNOWN_BRANCH
        if options.has(*creating):
            self.new_branches.append(options.value(*creating))
            return self.new_branches[-1]
        if len(options.operands) == 1 and is_local_branch(self._tree, options.operands[0]):
            return options.operands[0]
        return UNKNOWN_BRANCH


def _has_succeeded_by_the_end(calls: list[Call], index: int) -> bool:
    """Whether what follows these calls runs only if this one of them has run and succeeded."""
    if any(call.command.then == "||" for call in calls[:index]):
        return False
    depth = calls[index].command.depth
    return all(call.command.then == "&&" for call in calls[index:] if call.command.depth <= depth)
