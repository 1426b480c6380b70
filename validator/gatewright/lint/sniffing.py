"""What a file seems to be, from its name and its first bytes."""

import os
import re

TELLTALE = {
    "command": re.compile(rb"(?m)^(?:description|allowed-tools|argument-hint):|\$ARGUMENTS"),
    "agent": re.compile(rb"(?m)^(?:name|tools|description):"),
}


def is_readme(name: str) -> bool:
    return name.lower().partition(".")[0] in ("readme", "changelog", "license", "contributing", "claude", "agents")


def head(path: str, size: int = 4096) -> bytes:
    try:
        if os.path.isfile(path):
            with open(path, "rb", buffering=0) as file:
                return file.read(size)
    except OSError:
        pass
    return b""


def has_header(path: str) -> bool:
    start = head(path).removeprefix(b"\xef\xbb\xbf").lstrip()
    return start.startswith(b"---") and b"\ndescription:" in start and b"\ntitle:" not in start


def is_misnamed_prompt(path: str) -> bool:
    return path.endswith((".markdown", ".mdx", ".txt")) or bool(
        re.search(rb"(?m)^description *[:=]|\$ARGUMENTS", head(path))
    )
