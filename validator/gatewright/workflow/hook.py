"""`gatewright hook`: the host's way in.

It runs before every tool call, so with no workflow running it returns before even importing `json`. It always
exits with 0 and answers in JSON: to the host, exit 2 from a broken hook would mean "block".
"""

import os
import sys

from gatewright.workflow.place import PURPOSES, Place

_MAY_CONCERN_US = (b'"UserPromptExpansion"', b'"SessionStart"', b'"Skill"', b"gatewright-planner")
# How a typed command opens in Codex, and in Gemini CLI.
_MAY_BE_TYPED = (b'"$', b"<typed ")
_BROKEN = "Gatewright's hook failed, so no stop is being held: "


def main(options: list[str]) -> int:
    raw = sys.stdin.buffer.read()
    try:
        project = os.environ.get("CLAUDE_PROJECT_DIR")
        if options and options[0].startswith("--host="):
            project = None if any(sign in raw for sign in _MAY_BE_TYPED) else os.getcwd()
        if project and _is_idle(Place(project), raw):
            return 0
        from gatewright.workflow.dispatch import answer

        sys.stdout.write(answer(raw, options))
    except Exception as error:
        import json

        print(json.dumps({"systemMessage": f"{_BROKEN}{ascii(error)[:300]}. Run `gatewright doctor`."}))
    return 0


def _is_idle(place: Place, raw: bytes) -> bool:
    if any(sign in raw for sign in _MAY_CONCERN_US):
        return False
    if not os.path.isdir(place.state):
        return True
    session = raw.partition(b'"session_id"')[2].partition(b'"')[2].partition(b'"')[0].decode("ascii", "replace")
    is_running = any(os.path.exists(place.session_file(session, purpose)) for purpose in PURPOSES)
    # Other conversations are free, except to tamper with the one that is held.
    tool_input = raw.partition(b'"tool_input"')[2]
    return not is_running and b"gatewright" not in tool_input and b"approve" not in tool_input
