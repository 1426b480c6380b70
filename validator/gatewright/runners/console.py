"""What a program printed, without what was meant for a terminal."""

import re

_COLOUR = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\(B)")


def plain(output: str) -> str:
    return _COLOUR.sub("", output).replace("\r\n", "\n")
