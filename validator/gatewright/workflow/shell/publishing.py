"""Tool calls that make a commit or change something on a remote. The second cannot be seen in the tree, nor undone."""

import re
from collections.abc import Sequence

from gatewright.workflow.shell.calls import Call

_COMMITTING_VERBS = ("commit", "commit-tree", "update-ref", "cherry-pick", "revert", "am", "merge")
_UPSTREAM_REF = r"(?:origin|upstream)/|@|FETCH_HEAD|(?:main|master|trunk|develop)$"

_FORGE_PROGRAMS = ("gh", "glab", "hub")
_FORGE_CHANGES = {
    *("create", "merge", "close", "reopen", "edit", "update", "delete", "comment", "note", "review", "approve"),
    *("ready", "upload", "set", "run", "rerun", "cancel", "sync", "fork", "rename", "archive", "transfer", "develop"),
    *("update-branch", "enable", "disable", "lock", "add", "new", "accept"),
}

_PACKAGE_TOOLS = {
    *("npm", "pnpm", "yarn", "bun", "cargo", "uv", "poetry", "hatch", "flit", "pdm", "lerna", "changeset"),
    *("mvn", "mvnw", "gradle", "gradlew", "mkdocs", "vsce", "dart", "deno"),
}
_PUBLISHING_VERBS = {"publish", "deploy", "gh-deploy"}
_LOCAL_VERBS = {"test", "add", "install", "view", "info", "exec", "help"}
_UPLOADING_COMMANDS = (
    *("git push", "git send-pack", "git send-email", "git lfs push", "git subtree push", "jj git push", "gt submit"),
    *("hub push", "hub pull-request"),
    *("docker push", "podman push", "gem push", "helm push", "nuget push", "dotnet nuget push"),
    *("twine upload", "semantic-release"),
)

_MCP_PUSH = r"(?:^|_)push(?:_files)?$|(?:create|merge)_(?:pull|merge)_request"
_MCP_COMMIT = r"(?:^|_)git_commit$|^commit$"
_MCP_FORGE = r"git(?:hub|lab|ea)|bitbucket|azure.?devops"
_MCP_CHANGE = r"(?:^|_)(?:create|update|delete|merge|push|add|write|fork|submit|ready)(?:_|$)"


class CommitCall:
    """A call that makes a commit. By default it is a bare `git commit`."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.branch = ""
        """One that the same script has switched to, or "" for the one that is checked out."""
        self.verb = "commit"
        self.words: list[str] = []
        """Those after the verb."""
        self.earlier_calls: Sequence[Call] = ()


def mcp_tool_changes_remote(tool: str, action: str) -> bool:
    if re.search(_MCP_PUSH, action):
        return True
    return bool(re.search(_MCP_FORGE, tool.lower()) and re.search(_MCP_CHANGE, action))


def mcp_tool_commits(action: str) -> bool:
    return bool(re.search(_MCP_COMMIT, action))


def command_changing_remote(calls: Sequence[Call]) -> str:
    """The start of the first command that would change something on a remote, such as "git push", or ""."""
    for call in calls:
        if not _changes_remote(call):
            continue
        if call.program == "git":
            return f"git {call.verb}"
        return " ".join([call.program, *call.operands[:2]])
    return ""


def commit_calls(calls: Sequence[Call]) -> list[CommitCall]:
    commits = []
    branch = ""
    for index, call in enumerate(calls):
        if call.program != "git":
            continue
        if call.verb in ("checkout", "switch") and "--" not in call.words:
            branch = _second_operand(call.operands)
        elif call.folder and _makes_commit(call):
            commit = CommitCall(call.folder)
            commit.branch = branch
            commit.verb = call.verb
            commit.words = call.words[1:]
            commit.earlier_calls = calls[:index]
            commits.append(commit)
    return commits


def _makes_commit(call: Call) -> bool:
    if call.verb not in _COMMITTING_VERBS or call.options & {"--abort", "--quit", "--dry-run", "--help"}:
        return False
    if call.verb == "merge":
        # Catching up with upstream brings no work of the agent's.
        merged = _second_operand(call.operands)
        return bool(merged) and not re.match(_UPSTREAM_REF, merged)
    return True


def _changes_remote(call: Call) -> bool:
    if _only_pretends(call):
        return False
    line = " ".join([call.program, *call.operands, ""])
    if any(line.startswith(f"{command} ") for command in _UPLOADING_COMMANDS):
        return True
    if call.program == "gatewright":
        return call.verb == "tickets" and "--create" in call.options
    if call.program in _FORGE_PROGRAMS:
        return _changes_forge(call)
    if call.program in ("docker", "podman") and "--push" in call.options:
        return True
    if call.program in _PACKAGE_TOOLS:
        is_local = _LOCAL_VERBS.intersection(call.operands[:2])
        return not is_local and bool(_PUBLISHING_VERBS.intersection(call.operands))
    return False


def _only_pretends(call: Call) -> bool:
    if any(option.startswith("--no-dry") for option in call.options):
        return False
    if call.program == "git" and "-n" in call.options:
        return True
    return bool(call.options & {"--dry-run", "--help", "-h"})


def _changes_forge(call: Call) -> bool:
    repositories = call.value_of("-R|--repo")
    operands = [word for word in call.operands if word not in repositories]
    if not operands or operands[0] in ("config", "search", "alias"):
        return False
    if operands[0] != "api":
        return _second_operand(operands) in _FORGE_CHANGES
    if "graphql" in operands:
        return any(re.match(r"query=\s*mutation", word) for word in call.words)
    methods = call.value_of("-X|--method") + [word[2:] for word in call.words if re.match("-X.", word)]
    if methods:
        return methods[0].upper() != "GET"
    # With a body and no method, `gh api` sends a POST.
    return bool(call.options & {"-f", "-F", "--field", "--raw-field", "--input"})


def _second_operand(operands: list[str]) -> str:
    if len(operands) < 2:
        return ""
    return operands[1]
