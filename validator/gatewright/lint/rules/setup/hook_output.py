"""JSON that a hook prints and Claude Code drops.

What the command line echoes is parsed. A script may be in any language, so its text is searched, for a warning.
"""

import json
from collections.abc import Iterator
from typing import Any

from gatewright.hosts.claude import hook_output, known
from gatewright.hosts.claude.hooks import Hook
from gatewright.hosts.reading import HostFault
from gatewright.lint.rules.setup.examples import settings_with
from gatewright.lint.rules.setup.tree import Tree
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.shell import split_commands

OUTPUT_DROPPED = Rule(
    "hook-output-dropped",
    "error",
    "A hook prints JSON in a shape that Claude Code does not read. Text for the model goes in `hookSpecificOutput`, "
    "beside a `hookEventName` that names the event. In a script it is a warning.",
    bad=settings_with("""echo '{"additionalContext": "Be brief."}'""", "SessionStart", "startup"),
    good=settings_with("echo Be brief.", "SessionStart", "startup"),
)

# A key of an object, in JSON, Python, JavaScript or jq.
_NESTED_KEY = lazy_pattern(r"""[{,]\s*[\\"']*(?P<key>additionalContext|permissionDecision)[\\"']*\s*:""")
_SPECIFIC_OUTPUT = lazy_pattern(r"""hookSpecificOutput[\\"']*\s*:\s*\{""")
_EVENT_NAME = lazy_pattern(r"""hookEventName[\\"']*\s*:\s*[\\"']+(?P<event>\w+)""")
_CHOOSES_BY_ARGUMENT = lazy_pattern(r"""(?m)^(?:case |\w+=)"?\$\{?1\b|\bargv\b""")
# With status 2 the model reads standard error, whatever its shape.
_BLOCKS_BY_STATUS = lazy_pattern(r"\}['\"] *>&2\s+exit 2\b")
_COMMENT_LINE = lazy_pattern(r"(?m)^\s*(?:#|//|\*).*")
# A script that uses other files of its own may have one of them wrap what it prints.
_USES_OWN_MODULE = lazy_pattern(
    r"""(?m)(?:require\(|from |import\()["']\.|sys\.path|^\s*(?:source|\.) """
    r"|^\s*(?:from|import) (?:\.|\w*(?:lib|util|common|helper|hook|shared))"
)


def check(tree: Tree, hook: Hook, scripts: dict[str, str]) -> Iterator[Finding]:
    """Check a hook's command line, and the text of the scripts that it runs, which are given by name."""
    if hook.event in hook_output.EVENTS_THAT_TAKE_ANY_OUTPUT:
        return
    line = hook.fields["command"]
    path = (*hook.path, "command")
    for output in _echoed_objects(line):
        fault = hook_output.why_dropped(hook.event, output)
        if fault:
            yield tree.failing(OUTPUT_DROPPED, "Claude Code drops what this hook prints", fault, path)
            return

    for name, text in {"": line, **scripts}.items():
        fault = _fault_in_code(hook.event, text)
        if fault:
            printer = f"`{name}`" if name else "this hook"
            consequence = f"Claude Code drops what {printer} prints"
            yield tree.failing(OUTPUT_DROPPED, consequence, fault._replace(is_doubtful=True), path)
            return


def _echoed_objects(line: str) -> Iterator[dict[str, Any]]:
    """The JSON objects that a command line writes out in full, and prints for Claude Code."""
    if "{" not in line or ">&2" in line:
        return
    for command in split_commands(line):
        if command.writes or command.depth or command.then == "|":
            continue
        if command.program in ("echo", "printf"):
            printed = command.words[-1].removesuffix("\\n")
        elif command.words == ["cat"]:
            printed = command.stdin
        else:
            continue
        try:
            output = json.loads(printed)
        except (ValueError, RecursionError):
            continue
        if isinstance(output, dict):
            yield output


def _fault_in_code(event: str, text: str) -> HostFault | None:
    if "additionalContext" not in text and "permissionDecision" not in text:
        return None
    code = _COMMENT_LINE.sub("", text)
    if _USES_OWN_MODULE.search(code) or _BLOCKS_BY_STATUS.search(code):
        return None
    if "hookSpecificOutput" not in code:
        nested = _NESTED_KEY.search(code)
        if nested:
            return hook_output.not_nested(event, nested["key"])
        return None

    if "hookEventName" not in code:
        if _SPECIFIC_OUTPUT.search(code):
            return hook_output.event_not_named(event)
        return None
    # A script that serves several events takes the name from its input, or has a branch for each.
    named = _EVENT_NAME.findall(code)
    is_fixed = len(named) == code.count("hookEventName") and known.HOOK_EVENTS.issuperset(named)
    serves_several = "hook_event_name" in code or _CHOOSES_BY_ARGUMENT.search(code)
    if is_fixed and event not in named and not serves_several:
        return hook_output.event_not_named(event)
    return None
