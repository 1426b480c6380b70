"""What each agent may not do during an orchestration."""

import os
import re
import zlib

from gatewright.text.shell import Command, literal_commands
from gatewright.workflow.artifacts import provenance
from gatewright.workflow.engine.effects import touched_since
from gatewright.workflow.engine.guard import is_outside_the_project, remote_change, working_tree_of
from gatewright.workflow.events import SHELL_TOOLS, Event, Reply
from gatewright.workflow.git.status import Status
from gatewright.workflow.orchestrate.code_detection import why_code
from gatewright.workflow.orchestrate.trail import REPAIR_ROUNDS, ROLES, delegations, failed_rounds
from gatewright.workflow.shell.writes import Write
from gatewright.workflow.state.documents import read_text
from gatewright.workflow.state.event_files import read_call_start
from gatewright.workflow.state.runs import Orchestration, Run, runs_holding
from gatewright.workflow.wording import listed

FIELDS = ("delegated_role", "delegation_reason", "expected_outputs", "parent_goal", "reply_to_agent_id")

_FOLDER_THAT_HOST_LOADS = r"/\.claude/(?:agents|skills|commands|agent-files)(?:/|$)"
_AFTER_FIELD_NAME = r"""["'`*]*[ \t]*[:=]"""
_FIELD_VALUE = r"\**[ \t]*(?:\n[ \t]*[-*] +|\n[ \t]+)?(.*)"  # on the same line, or as a list on the next
_MAX_VALUE_LENGTH = 300
# The host gives an agent that has a shell no tool to list or search files. None of these can start another program.
_PROGRAMS_THAT_READ = ("ls", "cat", "grep", "head", "tail", "wc")


def denial_reason(event: Event, run: Orchestration) -> str:
    """One line that says why the call is denied, or "" if it may go ahead."""
    role = callers_role(event, run)
    reason = _untested_artifact(event, run, role)
    if not reason and role == "planner":
        reason = _not_for_the_planner(event, run)
    if not reason and role == "auditor":
        reason = _not_for_the_auditor(event, run)
    for write in event.writes:
        reason = reason or _forbidden_write(event, run, role, write)
    if reason:
        return f"Denied by Gatewright: {reason}"
    return ""


def report_planners_code(event: Event, run: Orchestration, reply: Reply) -> None:
    """After a call whose effects could not be foreseen, say so if the planner has written code with it."""
    if not event.has_unknown_effects or callers_role(event, run) != "planner":
        return
    start = read_call_start(run.repository, event.call_id)
    if not start:
        return
    tree = event.repository
    touched = touched_since(tree, Status(tree).dirty, start.time_ns)
    code = [name for name in touched if why_code(name, read_text(os.path.join(tree.top, name)) or "")]
    if not code:
        return
    advice = "Undo it and delegate."
    if any(delegation.state == "running" for delegation in delegations(run)):
        advice = "Unless a running specialist did that, undo it and delegate."
    reply.tell_both(f"Gatewright: that call changed {listed(code)}, and the planner writes no code. {advice}")


def role_of(event: Event, agent_type: str) -> str:
    """The role of one of the pack's agents, or "" for any other agent."""
    name = event.without_prefix(agent_type)
    for role in ROLES:
        if name == f"gatewright-{role}":
            return role
    return ""


def callers_role(event: Event, run: Orchestration) -> str:
    role = role_of(event, event.agent_type)
    if role:
        return role
    is_main_agent = not event.agent_id or event.agent_type == "fork"
    if is_main_agent and run.data.main_agent_is_planner:
        return "planner"
    return ""


def delegation_fields(prompt: str) -> dict[str, str]:
    """Those of FIELDS that the prompt gives a value, as lines, as bullets or as JSON."""
    next_field = rf"(?i)\W*\b(?:{'|'.join(FIELDS)}){_AFTER_FIELD_NAME}"
    found = {}
    for name in FIELDS:
        line = re.search(rf"(?i)\b{name}{_AFTER_FIELD_NAME}{_FIELD_VALUE}", prompt)
        if not line:
            continue
        value = re.split(next_field, line[1])[0].strip(" \"'`,}")
        is_placeholder = re.fullmatch(r"<.*>", value)
        if re.search(r"\w", value) and not is_placeholder:
            found[name] = value[:_MAX_VALUE_LENGTH]
    return found


def delegation_fingerprint(event: Event) -> str:
    """The same for two calls that give the same agent the same task."""
    text = " ".join(f"{event.tool_input.get('subagent_type')} {event.tool_input.get('prompt')}".split())
    return f"{zlib.crc32(text.encode('utf-8', 'replace')):08x}"


def _untested_artifact(event: Event, run: Orchestration, role: str) -> str:
    if event.tool not in ("Agent", "Skill") or role == "evaluator":
        return ""
    name = event.subagent_type or event.skill
    for artifact_id, data in run.state.artifacts.items():
        if data.name == name and data.status in ("installed", "failed") and provenance.is_in_place(artifact_id, data):
            return f"`{name}` has not passed its smoke test. Only the evaluator may start it."
    return ""


def _not_for_the_planner(event: Event, run: Orchestration) -> str:
    if event.tool == "Agent":
        return _bad_delegation(event, run)
    if event.tool == "Workflow":
        return (
            "the Workflow tool starts agents with no trail. Delegate with the Agent tool, several at once if need be."
        )
    if event.tool == "SendMessage":
        coders = {delegation.agent for delegation in delegations(run) if delegation.role == "coder"}
        if event.recipient in coders:
            return _too_many_rounds(run)
    command = remote_change(event)
    if command:
        return f"`{command}` would reach a remote. Type `{run.command} finish` or `pause` first."
    return ""


def _not_for_the_auditor(event: Event, run: Orchestration) -> str:
    """An artifact's code is unreviewed until the auditor has read it, so here its shell is only for reading."""
    if event.tool not in SHELL_TOOLS or _is_reviewing_a_run(event, run):
        return ""
    commands = literal_commands(event.shell_command) if event.tool == "Bash" else None
    if commands and all(_only_reads(command) for command in commands):
        return ""
    return (
        "in an orchestration the auditor runs nothing, since an artifact is judged by reading. "
        f"Use the Read tool, or one plain {', '.join(_PROGRAMS_THAT_READ)} or `gatewright artifact inspect`."
    )


def _is_reviewing_a_run(event: Event, run: Orchestration) -> bool:
    """The conversation may also hold a /feature that is at its audit. A waiting artifact leaves that in doubt."""
    if any(artifact.status == "built" for artifact in run.state.artifacts.values()):
        return False
    holding = runs_holding(run.opened_in, run.state, event.session)
    return any(isinstance(other, Run) and other.current_stop.reviewer == "gatewright-auditor" for other in holding)


def _only_reads(command: Command) -> bool:
    if command.assignments or command.writes or not command.words:
        return False
    return command.words[0] in _PROGRAMS_THAT_READ or command.words[:3] == ["gatewright", "artifact", "inspect"]


def _forbidden_write(event: Event, run: Orchestration, role: str, write: Write) -> str:
    name = event.repository.relative(write.path)
    is_part_of_the_team = role or run.data.main_agent_is_planner
    if is_part_of_the_team and re.search(_FOLDER_THAT_HOST_LOADS, write.path.replace(os.sep, "/")):
        return f"`{name}` would be loaded unreviewed. Build an artifact, and have the builder install it."
    if is_part_of_the_team and f"/.claude/{provenance.FOLDER}/" in os.path.join(write.path, "").replace(os.sep, "/"):
        return f"`{name}` holds verdicts and approvals, which only Gatewright records."
    if role != "planner":
        return ""
    sign = why_code(write.path, write.text or _text_given_to_edit_tool(event))
    tree = working_tree_of(event.repository, write.path)
    if not sign or not tree or is_outside_the_project(tree, write.path):
        return ""
    what = "this would change the project's files" if write.path == tree.top else f"`{name}` is code by {sign}"
    return f"the planner writes no code, and {what}. Delegate it to the coder, or type `{run.command} pause`."


def _text_given_to_edit_tool(event: Event) -> str:
    edits = [event.tool_input]
    if isinstance(event.tool_input.get("edits"), list):
        edits += [edit for edit in event.tool_input["edits"] if isinstance(edit, dict)]
    return "\n".join(str(edit.get(key, "")) for edit in edits for key in ("content", "new_string"))


def _bad_delegation(event: Event, run: Orchestration) -> str:
    fields = delegation_fields(event.subagent_prompt)
    missing = [name for name in FIELDS if name not in fields]
    if missing:
        return (
            f"this delegation lacks {', '.join(missing)}. Put each on a line of the prompt, as `field: value`, and "
            "send it again."
        )
    role = role_of(event, event.subagent_type)
    if role and role not in fields["delegated_role"].lower():
        return f"delegated_role says {fields['delegated_role']}, but this goes to the {role}."
    for earlier in delegations(run):
        if earlier.fingerprint == delegation_fingerprint(event) and earlier.state not in ("failed", "interrupted"):
            return (
                f"this very delegation is {earlier.state} already. If something has changed, say what. {earlier.reply}"
            )
    if role == "coder":
        return _too_many_rounds(run)
    return ""


def _too_many_rounds(run: Orchestration) -> str:
    if failed_rounds(run) < REPAIR_ROUNDS:
        return ""
    more = f"`{run.command} continue` allows {REPAIR_ROUNDS} more"
    return f"{REPAIR_ROUNDS} rounds have failed. Show the person the findings and ask how to go on; {more}."
