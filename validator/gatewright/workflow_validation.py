"""What is wrong with a workflow that a project declares, beyond what schema/config.schema.json can say."""

import re
from collections.abc import Iterator
from typing import Any

from gatewright.text.similar import did_you_mean
from gatewright.text.validation import schema
from gatewright.text.yaml_values import KeyPath
from gatewright.workflow_registry import EVIDENCE_KINDS

_StopSettings = dict[str, Any]

_NAME = r"[a-z\d][\w-]*"
_OUTSIDE_THE_PROJECT = r"^[/~]|^\w:|\\|(?:^|/)\.(?:\.|git)/"
_KEYS_ABOUT_A_DOCUMENT = ("kind", "sections", "completes", "shows", "status", "may-be-given")
_NEEDS_ANOTHER = {"new-tests": "checks", "repairs": "review"}
_PLACEHOLDERS = {
    "document": ("slug", "specs", "plans", "number"),
    "may-write": ("slug", "specs", "plans", "prose", "tests"),
}


def workflow_problems(name: str, stops: list[_StopSettings]) -> Iterator[tuple[KeyPath, str]]:
    """Each problem, with its place below the workflow's own key."""
    if not re.fullmatch(f"{_NAME}(?::{_NAME})*", name, re.IGNORECASE):
        yield (), f"`{name}` is not a command's name. Write it as it is typed, without the slash."
    if name in schema("config")["properties"]["workflows"]["x-reserved"]:
        yield (), f"`{name}` is one of Gatewright's own names. Give the command another."
    if not stops:
        yield ("stops",), "A workflow needs at least one stop."
    for index, stop in enumerate(stops):
        earlier = stops[:index]
        for position, need in enumerate(stop.get("needs", [])):
            if need not in EVIDENCE_KINDS:
                hint = did_you_mean(need, EVIDENCE_KINDS) or f"The kinds are {', '.join(EVIDENCE_KINDS)}."
                yield ("stops", index, "needs", position), f"`{need}` is not a kind of evidence. {hint}"
        for key, problem in [*_name_problems(stop, earlier), *_path_problems(stop), *_need_problems(stop, earlier)]:
            yield ("stops", index, key), problem


def _name_problems(stop: _StopSettings, earlier: list[_StopSettings]) -> Iterator[tuple[str, str]]:
    name = stop["name"]
    if not re.fullmatch(_NAME, name, re.IGNORECASE):
        yield "name", "A stop's name is one word, since it is typed after `back`."
    if any(other["name"].lower() == name.lower() for other in earlier):
        yield "name", f"An earlier stop is called `{name}` too."


def _path_problems(stop: _StopSettings) -> Iterator[tuple[str, str]]:
    document = stop.get("document", "")
    if not document:
        for key in stop:
            if key in _KEYS_ABOUT_A_DOCUMENT:
                yield key, f"`{key}` is about a document, and this stop has none."
    elif not document.endswith(".md") or re.search(_OUTSIDE_THE_PROJECT, document):
        yield "document", "A document is a .md file inside the project, written with forward slashes."

    for key, known in _PLACEHOLDERS.items():
        used = set(re.findall(r"\{(\w+)\}", str(stop.get(key, ""))))
        choices = ", ".join("{" + name + "}" for name in known)
        for unknown in sorted(used - set(known)):
            yield key, f"`{{{unknown}}}` is not known here. Use {choices}."


def _need_problems(stop: _StopSettings, earlier: list[_StopSettings]) -> Iterator[tuple[str, str]]:
    needs = stop.get("needs", [])
    stops_so_far = [*earlier, stop]
    has_blueprint = any(each.get("kind") == "blueprint" for each in stops_so_far)
    has_document = any("document" in each for each in stops_so_far)
    for need in needs:
        if need == "tasks" and not has_blueprint:
            yield "needs", "`tasks` needs a stop, this one or an earlier, whose document has `kind: blueprint`."
        elif need in ("proofs", "reproduction") and not has_document:
            yield "needs", f"`{need}` needs a stop, this one or an earlier, with a document to hold the test."
    for need, other in _NEEDS_ANOTHER.items():
        if need in needs and other not in needs:
            yield "needs", f"`{need}` needs `{other}` at the same stop."
    for need in stop.get("optional", []):
        if need not in needs:
            yield "optional", f"`{need}` is not among this stop's needs."
    if stop.get("passed-by") == "evidence" and not needs and not stop.get("document"):
        yield "passed-by", "With no document and no needs, this stop would pass at once."
    if stop.get("may-be-given") and earlier:
        yield "may-be-given", "Only the first stop's document can be given."
