"""What a commit would hold, as far as the index and the script show it beforehand."""

from typing import NamedTuple

from gatewright.git import git_paths
from gatewright.workflow.shell.calls import Call
from gatewright.workflow.shell.options import Options
from gatewright.workflow.shell.publishing import CommitCall

_COMMIT_SWITCHES = (
    *("-a", "--all", "-q", "--quiet", "-v", "--verbose", "-s", "--signoff", "-n", "--no-verify", "-S", "-o", "--only"),
    *("--amend", "--no-edit", "--allow-empty", "--no-gpg-sign"),
)
_COMMIT_VALUES = ("-m", "--message", "-F", "--file", "--author", "--date", "--trailer", "--fixup")
_ADD_SWITCHES = ("-A", "--all", "-u", "--update", "-f", "--force", "-v", "--verbose")
_VERBS_THAT_STAGE_NOTHING = ("status", "diff", "log", "show", "fetch", "branch", "switch", "checkout", "rev-parse")


class _Change(NamedTuple):
    name: str
    is_staged: bool
    is_tracked: bool


def files_of(commit: CommitCall) -> list[str] | None:
    """Their names from the top of the commit's own tree, or None if only the commit itself will tell."""
    options = Options(commit.words, _COMMIT_SWITCHES, _COMMIT_VALUES)
    if options.unknown:
        return None
    if options.operands:  # these are committed alone, whatever else is staged
        return [change.name for change in _changes(commit.folder, options.operands)] or None

    changes = _changes(commit.folder, [])
    names = [change.name for change in changes if change.is_staged]
    if options.has("-a", "--all"):
        names += [change.name for change in changes if change.is_tracked]
    if options.has("--amend"):
        names += git_paths(commit.folder, "diff-tree", "-r", "-z", "--root", "--name-only", "--no-commit-id", "@") or []
    for call in commit.earlier_calls:
        if call.program != "git" or call.verb in _VERBS_THAT_STAGE_NOTHING:
            continue
        added = _added_by(call)
        if added is None:
            return None
        names += added

    may_yet_hold_something = any(call.program != "git" or call.verb == "add" for call in commit.earlier_calls)
    if not names and may_yet_hold_something:  # the same script may write the file, and git may ignore it
        return None
    return list(dict.fromkeys(names))


def _added_by(call: Call) -> list[str] | None:
    options = Options(call.words[1:], _ADD_SWITCHES)
    if call.verb != "add" or options.unknown or not call.folder:
        return None
    changes = _changes(call.folder, options.operands)
    return [change.name for change in changes if change.is_tracked or not options.has("-u", "--update")]


def _changes(folder: str, pathspecs: list[str]) -> list[_Change]:
    lines = git_paths(folder, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--", *pathspecs)
    return [_Change(line[3:], is_staged=line[0] not in " ?", is_tracked=line[0] != "?") for line in lines or []]
