"""A flag such as `--quick`, which starts a variant of a workflow. It stands before the request or after it."""

import re

from gatewright.errors import RefusedError
from gatewright.text.similar import near_miss
from gatewright.workflow.commands.verbs import NEW
from gatewright.workflow_registry import VARIANTS

_FLAG = r"(?:--?|[\u2013\u2014])(?P<name>[a-z][\w-]*)"  # some keyboards turn two hyphens into a dash
_AT_THE_START = rf"(?is)(?P<before>(?:{NEW}[\s:]+)?){_FLAG}(?:[\s,:=]+|$)(?P<after>.*)"
_AT_THE_END = rf"(?is)(?P<before>.*[^\s,]),?\s+{_FLAG}[.!]?(?P<after>)"


def split_off_variant(text: str, workflow: str, command: str) -> tuple[str, str]:
    """The variant that the text asks for, or "", and the text without its flag. Any other flag is part of a request."""
    variants = [name for name, owner in VARIANTS.items() if owner == workflow]
    at_the_start = re.fullmatch(_AT_THE_START, text)
    for found in (at_the_start, re.fullmatch(_AT_THE_END, text)):
        if found and found["name"].lower() in variants:
            return found["name"].lower(), (found["before"] + found["after"]).strip()
    meant = near_miss(at_the_start["name"].lower(), variants) if at_the_start else ""
    if meant:
        raise RefusedError(
            f"nothing was started. Did you mean `{command} --{meant}`? If not, begin the request with another word."
        )
    return "", text
