"""Reads the events that plugin.js sends, which have Claude Code's names for events and OpenCode's for tools."""

from gatewright.hosts.events import Answer, Events, Translation, TypedCommand


def _read(event: Translation) -> None:
    if event.name == "UserPromptExpansion":
        event.name = "UserPromptSubmit"
        event.typed = TypedCommand(
            command=event.text("command_name"),
            arguments=_unquote(event.text("command_args")),
            identity=event.text("prompt_id"),
        )
    elif event.tool in ("write", "edit"):
        event.treat_as_edit(event.input.get("filePath"))
    elif event.tool == "apply_patch":
        event.treat_as_patch(event.input.get("patchText"))
    elif event.tool == "bash":
        event.treat_as_shell(event.input.get("workdir"), tool="Bash")
    elif event.tool == "skill":
        event.treat_as_skill(event.input.get("name"))


def _unquote(arguments: str) -> str:
    """Remove the quotes that `opencode run` puts round an argument that holds a space."""
    if len(arguments) > 1 and arguments.startswith('"') and arguments.endswith('"'):
        return arguments[1:-1]
    return arguments


def _write(answer: Answer, event: Translation) -> str:
    """plugin.js understands Claude Code's format."""
    return answer.for_claude_code


EVENTS = Events(read=_read, write=_write)
