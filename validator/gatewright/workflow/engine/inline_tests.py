"""At a stop that allows only tests, a Rust source file may be changed too, so long as only its own tests change."""

from gatewright.text.rust_tests import has_same_code
from gatewright.workflow.events import Event
from gatewright.workflow.shell.writes import Write
from gatewright.workflow.state.documents import read_text


def changes_only_tests(event: Event, write: Write) -> bool:
    """Whether the call plainly leaves the file's code as it is."""
    before = read_text(write.path)
    if before is None or write.removes or write.restores:
        return False
    after = _text_after(event, write, before)
    return after is not None and has_same_code(before, after)


def _text_after(event: Event, write: Write, before: str) -> str | None:
    """None if the call does not show what it will write."""
    if write.text:
        # Text from the shell is taken to be appended. If it replaces the file, the tree shows that afterwards.
        return f"{before}\n{write.text}"
    if event.tool == "Write":
        return str(event.tool_input.get("content", ""))
    edits = event.tool_input.get("edits") or [event.tool_input]
    text = before
    for edit in edits:
        if not isinstance(edit, dict) or not edit.get("old_string"):
            return None
        old = str(edit["old_string"]).replace("\r\n", "\n")
        if old not in text:
            return None
        text = text.replace(old, str(edit.get("new_string", "")), -1 if edit.get("replace_all") else 1)
    return text
