"""Which skills and commands keep their descriptions in the listing that Claude Code sends to the model."""

from collections.abc import Sequence

from gatewright.hosts.claude import known

ROOM = known.LISTING_LIMIT - known.LISTING_TAKEN_BY_HOST
"""The characters that are left once Claude Code has listed its built-in skills."""

# The characters that a built-in skill gives up when another of the same name replaces it.
_FREED_BY_REPLACING = {
    "code-review": 1076,
    "dataviz": 1448,
    "fewer-permission-prompts": 192,
    "init": 7,
    "keybindings-help": 249,
    "loop": 345,
    "plugin-authoring": 276,
    "run": 369,
    "security-review": 18,
    "simplify": 189,
    "update-config": 708,
}
_BULLET = "- "


def as_sent(lines: Sequence[str]) -> list[str]:
    """Shorten the lines of a listing, each `- name: description`, as Claude Code does.

    Every name is listed. Then each description is added, in order, if it still fits. A line comes back empty where
    Claude Code lists its own skill of that name instead.
    """
    room = ROOM
    sent = []
    for line in lines:
        short_line = line.partition(": ")[0]
        name = short_line.removeprefix(_BULLET)
        if not line or name in known.NEVER_REPLACED:
            sent.append("")
            continue
        sent.append(short_line)
        room -= len(short_line) + len("\n")
        room += _FREED_BY_REPLACING.get(name, 0)

    for index, line in enumerate(lines):
        description_length = len(line) - len(sent[index])
        if sent[index] and description_length <= room:
            sent[index] = line
            room -= description_length
    return sent
