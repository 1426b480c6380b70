"""What Claude Code gives the model for one file. Nothing is run."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gatewright.errors import UsageError
from gatewright.hosts.claude.body import argument_names, inline_shell, with_arguments
from gatewright.hosts.claude.header import find_header
from gatewright.hosts.claude.loader import Loaded
from gatewright.hosts.claude.tools import granted_tools, tool_list
from gatewright.lint.discovery import place_of_file
from gatewright.lint.index import Workspace
from gatewright.lint.kinds import PROMPTS
from gatewright.lint.packs import PackFile
from gatewright.text.source import Source, UnreadableError


@dataclass(frozen=True)
class Preview:
    """How Claude Code loads a skill, command or agent, or the `reason` that it does not.

    `tools` are an agent's real tools (None for all), or those that a skill approves.
    `shell` lists the commands that would run at load, which stand in `body` as written.
    """

    kind: str
    loaded: bool
    reason: str = ""
    name: str | None = None
    description: str | None = None
    listing: str | None = None
    tools: tuple[str, ...] | None = None
    person_may_call: bool = False
    model_may_call: bool = False
    shell: tuple[str, ...] = ()
    body: str | None = None


def preview_file(target: str, arguments: Sequence[str] = ()) -> Preview:
    workspace = Workspace()
    place = _place_of_prompt(target, workspace)
    try:
        source = workspace.files.read(place.path)
    except UnreadableError as error:
        return Preview(place.kind, loaded=False, reason=f"the file {error}")

    claude = Loaded(source, place.kind, place.placement)
    reason = place.why_unread or _why_dropped(claude, place, workspace)
    if reason:
        return Preview(place.kind, loaded=False, reason=reason)

    skill_folders = workspace.index(place.pack).skill_folders
    preview = Preview(
        place.kind,
        loaded=True,
        name=claude.full_name,
        description=claude.description,
        listing=claude.listing(skill_folders) or None,
    )
    body = _raw_body(source)
    if place.kind == "agent":
        granted = granted_tools(claude.fields)
        tools = None if granted is None else tuple(granted)
        return replace(preview, tools=tools, model_may_call=True, body=_with_paths(body.strip(), place))

    names = argument_names(claude.fields.get("arguments"))
    body = with_arguments(body, " ".join(arguments).strip(), names)
    body = _with_paths(body, place)
    return replace(
        preview,
        tools=tuple(tool_list(claude.fields.get("allowed-tools"))),
        person_may_call=claude.person_may_call,
        model_may_call=claude.model_may_call,
        shell=tuple(shell.command for shell in inline_shell(body)),
        body=body,
    )


def _place_of_prompt(target: str, workspace: Workspace) -> PackFile:
    path = os.path.abspath(target)
    if os.path.isdir(target):
        path = os.path.join(path, "SKILL.md")
    if os.path.lexists(path):
        place = place_of_file(path, workspace.layout)
        if place and place.kind in PROMPTS and place.is_markdown:
            return place
    raise UsageError(f"{target} is not a skill, a command or an agent.")


def _raw_body(source: Source) -> str:
    """The text after the header as the host decodes it. A BOM is dropped only along with a header."""
    text = source.data.decode("utf-8", "replace")
    without_bom = text.removeprefix("\ufeff")
    header = find_header(without_bom)
    if header:
        return without_bom[header.body :]
    return text


def _why_dropped(claude: Loaded, place: PackFile, workspace: Workspace) -> str:
    """Why the host discards a file that it has read, or "" if it keeps it."""
    if claude.agent_fault:
        if claude.outcome.failed:
            return "its header cannot be parsed"
        return claude.agent_fault[1]

    index = workspace.index(place.pack)
    # A skill loses its name only to a command in the same plugin.
    if place.kind == "skill" and not (place.pack.plugin and claude.name in index.commands):
        return ""

    rivals = index.agents if place.kind == "agent" else index.callable
    winner = rivals.get(claude.name)
    if place.pack.host and winner and winner.place.path != place.path:
        return f"{os.path.relpath(winner.place.path, place.pack.root)} has the same name"
    return ""


def _with_paths(body: str, place: PackFile) -> str:
    """Fill in the path variables that the host sets for this file."""
    pack = place.pack
    if place.kind == "skill":
        body = body.replace("${CLAUDE_SKILL_DIR}", os.path.dirname(place.path))
    if pack.plugin:
        body = body.replace("${CLAUDE_PLUGIN_ROOT}", pack.root)
    if pack.project and place.kind != "agent":
        body = body.replace("${CLAUDE_PROJECT_DIR}", pack.project)
    return body
