"""The models of Codex, Gemini CLI, OpenCode and the specification, without the clients."""

import json
import time

import pytest
from hypothesis import strategies as st

from gatewright.hosts.codex import reading as codex
from gatewright.hosts.gemini import reading as gemini
from gatewright.hosts.js_yaml import parse_js_yaml
from gatewright.hosts.opencode import reading as opencode
from gatewright.hosts.reading import Placement
from gatewright.hosts.spec import reading as spec
from gatewright.text.source import Source
from gatewright.text.yaml_model import YamlError
from support.files import DATA
from support.loader_cases import lay_out
from support.seeded import given

MODELS = {"codex": codex, "gemini": gemini, "opencode": opencode}
READERS = [*(model.read_skill for model in (codex, gemini, opencode, spec)), gemini.read_agent, opencode.read_agent]
CASES = json.loads((DATA / "loader-cases.json").read_text())
NAME, DESCRIPTION = "name: tidy\n", "description: Tidies the log.\n"
VALID = NAME + DESCRIPTION


def read(reader, header, path="tidy/SKILL.md"):
    data = header if isinstance(header, bytes) else f"---\n{header}\n---\nSort it.\n".encode()
    return reader(Source(path, data), Placement(tuple(path.split("/"))))


def observations():
    for case in CASES:
        for host in [host for host in MODELS if host in case["observed"]]:
            # Which of two skills wins a name is not a fact about one file.
            if "Skill conflict" not in case["observed"][host]["note"]:
                yield pytest.param(case, host, id=f"{case['id']}-{host}")


@pytest.mark.parametrize(("case", "host"), list(observations()))
def test_a_model_says_what_the_client_did(case, host, project):
    root, observed = lay_out(case, project), case["observed"][host]
    path = root / case["file"]
    if not case["file"].startswith("skills/"):
        path = next((root / "skills").glob("*/SKILL.md"))
    source = Source(str(path), path.read_bytes() if path.exists() else b"")
    reading = MODELS[host].read_skill(source, Placement(path.relative_to(root / "skills").parts, path.is_symlink()))
    assert reading.loaded == observed["loaded"]
    if reading.loaded:
        assert (reading.name, reading.description) == (observed["name"], observed["description"] or "")


@pytest.mark.parametrize(
    ("model", "header", "line", "reason", "remedy"),
    [
        (codex, NAME + "description: a: b\nhint: *x", 4, "not valid YAML", "`hint` in quotes"),
        (codex, VALID + "metadata: by me", 4, "not a mapping", "under `metadata:`"),
        (codex, VALID + "metadata:\n\tby: me", 5, "not valid YAML", "spaces"),
        (codex, NAME + "description: 'it's'", 3, "not valid YAML", "double any '"),
        (codex, NAME + "description: a\x07", 3, "U+0007", "invisible"),
        (gemini, DESCRIPTION, 1, "no `name`", "Add `name:`"),
        (opencode, NAME + "description: a: b\nargument-hint: [a] [b]", 4, "not valid YAML", "`argument-hint`"),
        (opencode, "description: a: b\nname: 2048", 3, "a number", "quotes"),
        (opencode, NAME + "description: 2024-01-15", 3, "a date", "quotes"),
        (opencode, VALID + "name: again", 4, "`name` is given twice", "Keep one"),
    ],
)
def test_a_refusal_names_the_line_and_the_cure(model, header, line, reason, remedy):
    reading = read(model.read_skill, header)
    assert (reading.loaded, reading.line) == (False, line)
    assert reason in reading.reason
    assert remedy in reading.remedy


@pytest.mark.parametrize(
    ("violation", "look_alike", "line", "reason"),
    [
        (NAME + "description: Use when: x", NAME + "description: 'Use when: x'", 3, "not valid YAML"),
        (NAME + 'description: "a\nb"', NAME + 'description: "a\n b"', 4, "not valid YAML"),
        (VALID + NAME, VALID + "metadata:\n  name: tidy", 4, "given twice"),
        (DESCRIPTION, DESCRIPTION + NAME, 1, "no `name`"),
        (NAME, VALID, 1, "no `description`"),
        (NAME + "description: ' '", NAME + "description: a", 3, "empty"),
        (NAME + "description: [a]", NAME + "description: '[a]'", 3, "a list"),
        (NAME + "description: " + "é" * 1025, NAME + "description: " + "é" * 1024, 3, "1,025 characters"),
        (VALID + "compatibility: " + "a" * 501, VALID + "compatibility: " + "a" * 500, 4, "501 characters"),
        (VALID + "compatibility:", VALID + "compatibility: 3.11", 4, "empty"),
        (VALID + "license: [MIT]", VALID + "license: MIT", 4, "a list"),
        (VALID + "allowed-tools: [Read]", VALID + "allowed-tools: Bash(git:*) Read", 4, "a list"),
        (VALID + "metadata: me", VALID + "metadata: {by: me}", 4, "not a mapping"),
        (VALID + "metadata:\n  version: 1.0", VALID + "metadata:\n  version: '1.0'", 5, "a number"),
        (VALID + "metadata:\n  tags: [a]", VALID + "metadata:\n  tags: a", 5, "a list"),
        (VALID + "version: a", VALID + "metadata:\n  version: a", 4, "`version` is not in the specification"),
        ("name: other\n" + DESCRIPTION, "name: 'tidy'\n" + DESCRIPTION, 2, "differs from the folder's"),
        (f"\n---\n{VALID}---\n".encode(), f"---\r\n{VALID}---\r\n".encode(), 1, "first line"),
        (f"\ufeff---\n{VALID}---\n".encode(), f"---\n{VALID}---".encode(), 1, "byte order mark"),
        (f"---\n{VALID}".encode(), f"---\n{VALID}---\n---\n".encode(), 1, "never closed"),
        (f"---\n{VALID}---\né".encode("latin-1"), f"---\n{VALID}---\né".encode(), 5, "0xE9"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_the_specifications_rules(violation, look_alike, line, reason):
    reading = read(spec.read_skill, violation)
    assert (reading.loaded, reading.line) == (False, line)
    assert reason in reading.reason
    assert read(spec.read_skill, look_alike).loaded


@pytest.mark.parametrize(
    ("bad", "good"),
    [
        ("Tidy", "tidy2"),
        ("-a", "a"),
        ("a-", "a-b"),
        ("a--b", "a-b-c"),
        ("a_b", "café"),
        ("1.0", "007"),
        ("a" * 65, "a" * 64),
    ],
)
def test_the_specifications_names(bad, good):
    assert read(spec.read_skill, f"name: {bad}\n{DESCRIPTION}", f"{bad}/SKILL.md").line == 2
    assert read(spec.read_skill, f"name: {good}\n{DESCRIPTION}", f"{good}/SKILL.md").name == good


@pytest.mark.parametrize(
    ("path", "loaded"), [("tidy/skill.md", False), ("tidy.md", False), ("SKILL.md", False), ("a/tidy/SKILL.md", True)]
)
def test_the_specifications_placements(path, loaded):
    assert read(spec.read_skill, VALID, path).loaded == loaded


@pytest.mark.parametrize(
    ("model", "refused", "accepted"),
    [
        (gemini, "tools: Read, Grep", "tools: [read_file]"),
        (gemini, "tools: [Read]", "tools: [mcp_notes_*]"),
        (gemini, "color: blue", "model: sonnet"),
        (gemini, "max_turns: 0", "max_turns: 1"),
        (opencode, "tools: Read, Grep", "tools: {write: false}"),
        (opencode, "color: blue", "color: '#0000ff'"),
        (opencode, "permission: {bash: maybe}", "permissionMode: maybe"),
    ],
)
def test_agents(model, refused, accepted):
    reading = read(model.read_agent, VALID + refused, "tidy.md")
    assert (reading.loaded, reading.line) == (False, 4)
    assert read(model.read_agent, VALID + accepted, "tidy.md").description == "Tidies the log."


PIECES = [
    *("name: ", "description: ", "metadata:", "tools: ", "permission: ", "<<: ", "\n", "\n  ", "---", "&a ", "*a"),
    *("!!str ", "1e9", "- ", ": ", "? ", "\\ud800", "\U000f0001", *"a1 \t\r\0\x85\ufeff[]{},\"'|>#!"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(["", NAME, VALID]))
def test_any_header_gets_a_verdict(rest, start):
    for reader in READERS:
        reading = read(reader, start + rest)
        assert reading.loaded or (reading.reason and reading.remedy and reading.line >= 1)


@pytest.mark.parametrize("piece", [" ", "\t", "[", ":", "a: [\n", "\n ", "#", "1", "1:1", "&a", "- ", "a: &", ":\t"])
def test_a_huge_header_is_read_in_linear_time(piece):
    header = NAME + "description: " + piece * (200_000 // len(piece)) + "x"
    started = time.process_time()
    for reader in READERS:
        read(reader, header)
    assert time.process_time() - started < 5


def test_js_yaml_names_the_first_control_character():
    characters = "\x01\x02\x03\x04\x05\x06"
    for index, first in enumerate(characters):
        with pytest.raises(YamlError, match=f"U\\+{ord(first):04X}"):
            parse_js_yaml(f"name: a{first}{characters[:index]}{characters[index + 1 :]}\n", 4)
