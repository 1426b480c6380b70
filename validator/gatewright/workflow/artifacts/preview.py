"""What the person is shown of a request to install, before they approve it."""

from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from gatewright.errors import GatewrightError
from gatewright.hosts.claude.tools import granted_tools, tool_list
from gatewright.text.terminal import counted, one_line
from gatewright.workflow.artifacts import promotion, verdicts
from gatewright.workflow.artifacts.content import Artifact, frozen_folder, load_frozen
from gatewright.workflow.artifacts.destination import Destination
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.models import State
from gatewright.workflow.wording import listed


class Room(NamedTuple):
    """How much of the artifacts' own text is shown, among all the requests that wait."""

    lines: int
    characters: int


ROOM_IN_STATUS = Room(lines=10, characters=1_000)
ROOM_AT_END_OF_TURN = Room(lines=200, characters=6_000)  # the host shows no more than 10,000 characters from a hook


def waiting_requests(repository: Repository, state: State, command: str, room: Room | None) -> list[str]:
    """`command` is how the person gives an orchestration its verbs. With no `room`, each text is whole."""
    waiting = verdicts.pending_requests(state)
    lines = []
    for request_id, artifact_id in waiting.items():
        data = state.artifacts[artifact_id]
        lines.append(f"Request {request_id}, to install the {data.kind} {data.name} {artifact_id}:")
        try:
            artifact = load_frozen(repository, artifact_id)
            destination = Destination(artifact, Path(data.requests[request_id].target), state)
            problems = promotion.request_problems(data, request_id, destination)
        except (GatewrightError, OSError) as error:
            problems = [str(error)]
        if problems:
            lines += [f"It cannot be approved. {problem}" for problem in problems]
            continue
        lines += _facts(repository, destination)
        lines.append(f"  Verdicts:     {verdicts.judges_verdicts(data)}")
        # The bar keeps the artifact's own words from passing for ours.
        text = [f"  │ {line}" for line in _text(destination)]
        if room:
            text = _shortened(text, Room(room.lines // len(waiting), room.characters // len(waiting)))
        lines += text
        lines.append(f"`{command} approve {request_id}` grants it.")
        if len(waiting) == 1:
            lines[-1] += f" So does `{command} approve` alone."
    return [one_line(line) for line in lines]


def approved_request(repository: Repository, state: State, request_id: str, artifact_id: str) -> list[str]:
    """A bare `approve` names no request, so its answer says what has been granted."""
    data = state.artifacts[artifact_id]
    destination = Destination(load_frozen(repository, artifact_id), Path(data.requests[request_id].target), state)
    lead = f"{request_id}, to install the {data.kind} {data.name} {artifact_id}."
    return [lead, *map(one_line, _facts(repository, destination))]


def _facts(repository: Repository, destination: Destination) -> list[str]:
    artifact = destination.artifact
    main_path = repository.relative(str(destination.target / artifact.installed_main_file))
    lines = [f"  Destination:  {main_path}"]
    if destination.earlier_id:
        lines[0] += f", in place of {destination.earlier_id}"
    others = [name for name in destination.new_files if name != artifact.installed_main_file]
    if others:
        paths = [repository.relative(str(destination.target / name)) for name in others]
        lines.append(f"  Other files:  {listed(paths)}")
        lines.append(f"  Read them in: {frozen_folder(repository, artifact.id)}")
    lines.append(f"  Tools:        {_tools(artifact)}")
    lines.append(f"  Capabilities: {', '.join(artifact.declared) or 'none'}")
    return lines


def _tools(artifact: Artifact) -> str:
    """As the host will give them, which is not always as the header reads."""
    if artifact.kind == "skill":
        allowed = ", ".join(tool_list(artifact.fields.get("allowed-tools")))
        return f"the conversation's; with no prompt: {allowed or 'none'}"
    granted = granted_tools(artifact.fields)
    if granted is not None:
        return ", ".join(granted) or "none"
    denied = ", ".join(tool_list(artifact.fields.get("disallowedTools")))
    return f"every tool but {denied}" if denied else "every tool"


def _text(destination: Destination) -> list[str]:
    """The main file of a new artifact, or all that an update changes."""
    if not destination.earlier_id:
        return _lines(destination.new_files[destination.artifact.installed_main_file])
    lines = []
    for name in destination.new_files | destination.earlier_files:
        old = destination.earlier_files.get(name)
        new = destination.new_files.get(name)
        if old == new:
            continue
        old_name = "(new file)" if old is None else name
        new_name = "(removed)" if new is None else name
        if not old and not new:
            lines += [f"--- {old_name}", f"+++ {new_name}"]
        elif b"\0" in (old or b"") + (new or b""):
            lines += [f"--- {old_name}", f"+++ {new_name}", "(binary)"]
        else:
            lines += unified_diff(_lines(old or b""), _lines(new or b""), old_name, new_name, lineterm="")
    return lines or ["(at most line ends differ from the files that are there)"]


def _lines(content: bytes) -> list[str]:
    if not content:
        return []
    return content.decode("utf-8", "backslashreplace").replace("\r\n", "\n").removesuffix("\n").split("\n")


def _shortened(lines: list[str], room: Room) -> list[str]:
    characters = 0
    for index, line in enumerate(lines):
        characters += len(one_line(line)) + 1
        if index == room.lines or characters > room.characters:
            rest = counted(len(lines) - index, "more line")
            return [*lines[:index], f"  Read {rest} with `gatewright status --all` before you approve."]
    return lines
