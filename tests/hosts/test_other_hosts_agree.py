"""The models of the other hosts against the real clients.

In every case NAME becomes a name of its own, since a host keeps only one of two skills with the same name.
"""

import base64
import json
import random
import re

import pytest

from gatewright.hosts import OTHER_HOSTS, readers_of
from gatewright.hosts.reading import Placement
from gatewright.text.source import Source
from support.files import DATA, write
from support.other_hosts import HOSTS, ClientError, list_agents, list_skills

pytestmark = pytest.mark.external

AGENT_FOLDERS = {"gemini": ".gemini/agents", "opencode": ".config/opencode/agents", "copilot": ".copilot/agents"}
CLEAN = "---\nname: NAME\ndescription: Tidies the log.\n---\nSort it.\n"

FRAMES = [
    *(start + CLEAN for start in ("", "\ufeff", "\ufeff\ufeff", "\n", " ", "\t", "\xa0", "-", "# Title\n")),
    *(CLEAN.replace("---", f"---{rest}", 1) for rest in (" ", "\t", "yaml", " YAML", "toml", " # note", "\n", "\n---")),
    *(CLEAN.replace("\n---", f"\n{end}") for end in ("--- ", " ---", "----", "--- x", "---x", "...", "...\n---", "--")),
    *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", "\n\n")),
    CLEAN.replace("\nname", "\n  name").replace("\ndesc", "\n  desc"),
    CLEAN.replace("\nname", "\n\tname").replace("\ndesc", "\n\tdesc"),
    CLEAN + "caf\udce9\n",
    CLEAN + "\0\n",
    "---\nname: NAME\ndescription: Unclosed.\n",
    "---\nname: NAME\ndescription: |\n  Unclosed.",
    "---\nname: NAME\ndescription: Unclosed.\n\n# A heading\n",
    "---\nname: NAME\ndescription: No final newline.\n---",
    '---\n{"name": "NAME", "description": "Flow."}\n---\n',
    '---json\n{"name": "NAME", "description": "JSON."}\n---\n',
    "---\n- name: NAME\n  description: A list.\n---\n",
    "---\n<<: {name: NAME, description: Merged.}\n---\n",
    "---\nx: &a Shared.\nname: NAME\ndescription: *a\n---\n",
    *("", "---", "---\n---\n", "---\n\n---\n", "---\n# Nothing\n---\n", "---\nwords\n---\n"),
]
NAMES = [
    *("name: NAME", '"name": "NAME"', "name : 'NAME'", "name:NAME", "name:\tNAME", "Name: NAME", "name:\n  NAME"),
    *("name: NAME # note", "name: NAME  two", "name: a/NAME:b", "name: NAME: b", "name: [NAME]", "name: >\n  NAME"),
    *("name: 1DIGITS", "name: 0DIGITS9", "name: 0DIGITS", "name: 1DIGITS.10", "name: 0xDIGITS", "name: 1_DIGITS"),
    *("name: '1DIGITS'", "name: !!str 1DIGITS", "name: 1DIGITS:30", "name: NAME\nname: NAME-b", "name: NAME-é", ""),
    *("name: NAME" + "é" * extra for extra in (58, 59, 60)),
]
VALUES = [
    *("Plain.", "", "~", "null", "Null", "true", "False", "no", "42", "1.10", "1e3", "-7", "+.5", ".5", "0o17", "0b11"),
    *("089", "1_000", "12:30", ".inf", ".NaN", "2024-01-15", "2024-01-15 10:00:00", "2024-1-5", "1.2.3", "=", "<<"),
    *("Use when: x", "Ends:", "a:b", "See http://a.test/b", "a: b # c", "a # b: c", "a#b", "#a", "It's: so", "a:\tb"),
    *("[a]", "[a] [b]", "[a] b", "[a: b]", "[a, b", "[a?]", "[?a]", "[a|b]", "[--a <b>]", "[a:b]", "[a:]", "[a,,b]"),
    *("[]", "{}", "{a}", "{{a}}", "{{a}} b", "{a: 1, a: 2}", "[a, @b]", "[*.py]", "[Bash(git:*), Read]", "[a]: b"),
    *("[a,\nb]", "[\n  a,\n  b,\n]", '{"a":1}', '{"a": {"b": [1]}}', "[a] # b", "[a #b]", "[:a]", "[-]", "[a, - b]"),
    *("@a b", "`a` b", "%a", "*a", "**a** b", "*a: b", "&a b", "&a", "& b", "&a.b c", "&a: b", "&é b", "!a b", "! a"),
    *("!a: b", "!!str 1", "!!a b", "!", "- a", "-a", "-", "? a", "?a", ": a", ":a", ", a", "] a", "> a", "| a", "<a>"),
    *('"a"', '""', '" "', "''", "'it''s'", "'it's'", '"a "b" c"', '"a" b', '"a": b', '"a', "'a", '"a" # b', '"a"#b'),
    *(r'"a\nb\t\"c\""', r'"C:\dir"', r'"a\'b"', r'"a\/b"', r'"\u00e9\x41"', r'"\ud83d\ude00"', r"\ud83d", r'"a\ b"'),
    *('"a\n  b"', '"a\nb"', "'a\n\n  b'", '"a\\\n  b"', '"a\n\tb"', '"a\n  b: c: d"', '"a\nb: c"', '"a: b" c'),
    *("a\n  b", "a\nb", "a\n\n  b", "a\n  b: c", "a: b\n  c", "a: b\n c", "a: b\n    c", "a\n  # b\n  c", "a\n  - b"),
    *("a\n\tb", "a\n \tb", "a\n\t\n  b", "a\t", "a\tb", "a # b\n  c", "\n  a\n  b", "\n  'a'", "\n  12", "\n\ta"),
    *("\n  - a\n  - b", "\n- a", "\n\t- a", "\n  -\ta", "\n  a: b", "\n\ta: b", "\n  a: b: c", "\n  a: 1\n  a: 2"),
    *("\n  a: b\n\tc: d", "\n  \ta: b", "\n  a: b\n c: d", "\n  - a: b: c", "\n  - *.py", "\n  - @a", "\n  a: [b] [c]"),
    *("|\n  a\n  b", ">\n  a\n  b", ">-\n  a\n\n  b", "|+\n  a\n", ">+\n  a\n\n", "|2\n    a", "| # c\n  a", "|", ">-"),
    *("|\na", "|\n\ta", ">\n  \ta\n  b", "|\n  a\n  \tb", "|\n    a\n  b", ">\n  a\n    b\n  c", "|\n  a: b: c"),
    *("|\n  a\n  ---\n  b", "|\n  # a\n  b", "|#c\n  a", "|\n   \n  a", "|\n  a\n\t\n  b", ">\n\n  a", "| # a: b\n  c"),
    *("a\x07b", '"a\x07b"', "a\x7fb", '"a\x7fb"', "a\x85b", "a\u2028b", '"a\u2028b"', "a\xa0 b\xa0", "a\0"),
    *(
        "a # \x1b",
        "a\x0cb",
        "a\rb",
        "caf\udce9",
        "日本語: 説明 🎉",
        "“a”: b",
        "a --- b",
        "a   b",
        "$& a: $1",
        "x" * 1100,
    ),
    *('"Use "x" when: y"', "'It's for: x'", "[a] b: c", '"a" b: c: d', '"a" name: b', "[a] [b]: c", "{a} b: c\n  d"),
    *("\n  \ta: b\n  \tc: d", "\n\ta: b\n\tc: d", "\n\t- a\n\t- b", "\n  a:\n\t\tb: c", ">\n\ta\n\tb", "a\n\tb: c"),
    *("\n  a: 'b' c: d", "[a?b, c]", "[a:b:]", "{a:}", "[a:?]", "[http://a.test/?b]", "[a]\n  b", "[a,\n\tb]", "[a]#b"),
    *("|\n  a\n b", ">\n a\n\n\n b\n", "|-\n  a\n# b", ">1\n  a", "|0\n  a", "\n  |\n  a", '\n  "a"\n  b', "\n\n  a"),
    *('"a \n  b"', "'a  \n  \n  b '", "[a]?"),
    "word " * 1200,
]
OTHER_KEYS = ["metadata", "argument-hint", "when_to_use"]
TYPED_KEYS = ["allowed-tools", "user-invocable", "disable-model-invocation"]
EXTRAS = [
    *("", "# note", "  # note: a: b", "\t# note", "\t", " ", "stray words", "- item", "key:value", "a b: c", "1: a"),
    *("x: 1\nx: 2", "metadata:\nmetadata:", "[a]: b", "? a\n: b", ": a", "...", "%YAML 1.2", " indented: a", "\ta: b"),
    *(f"metadata:\n  short-description: {value}" for value in ("a", "[a]", "1", "", "a: b", "x" * 1100)),
    "metadata:\n  short-description: a\n  short-description: b",
    "inputs:\n  - name: NAME-inner\n    description: Inner.",
    "metadata:\n  name: NAME-inner\n  description: Inner.",
    "DESCRIPTION: Loud.",
    *(f"{key}: {value}" for key in TYPED_KEYS for value in ("a", "[a]", "[1]", "{a: b}", "1", "true", '"true"', "")),
]
PLACES = [
    *("NAME/skill.md", "NAME/Skill.md", "NAME/SKILL.MD", "NAME.md", ".NAME/SKILL.md", "NAME/.a/SKILL.md"),
    *("_NAME/SKILL.md", "NAME a/SKILL.md", "node_modules/SKILL.md", "node_modules/NAME/SKILL.md", "outer/SKILL.md"),
    "outer/inner/SKILL.md",
    *("NAME/" + "a/" * depth + "SKILL.md" for depth in range(1, 9)),
]
AGENT_LINES = [
    *("", "tools: Read, Grep", "tools: [Read, Grep]", "tools: [read_file, grep_search]", "tools: []", "tools:"),
    *("tools: ['*']", "tools: [mcp_a_b, mcp_a_*, mcp_*]", "tools: [mcp__a__b]", "tools: [mcp_a]", "tools: {a: 1}"),
    *("tools: {write: false}", "color: blue", "color: '#aabbcc'", "color: #aabbcc", "color: accent", "model: sonnet"),
    *("model: inherit", "model: 4", "temperature: 0.2", "temperature: hot", "max_turns: 5", "max_turns: 0"),
    *("maxTurns: 5", "steps: 1.5", "steps: 3", "mode: subagent", "mode: helper", "kind: local", "kind: other"),
    *("permission: ask", "permission: {bash: {'git *': allow}}", "permission: {webfetch: {a: ask}}", "hidden: yes"),
    *("disable: true", "skills: [a]", "permissionMode: plan", "display_name: A", "mcp_servers: [a]", "x: a: b"),
    *("x: [a] [b]", "x: [a] [b]\ny: a: b", "description: Twice.", "prompt: 1", "options: {a: 1}"),
    *("tools: [1]", "infer: a", "user-invocable: a", "model: [a, b]", "mcp-servers: [a]", "skills: a", "hooks: a"),
]


def skill(*lines):
    return "---\n" + "\n".join(lines) + "\n---\nSort it.\n"


def entry(key, value):
    return f"{key}:{'' if value[:1] == chr(10) else ' '}{value}"


def shared_cases():
    for case in json.loads((DATA / "loader-cases.json").read_text()):
        files = case.get("files", {}) | {
            path: base64.b64decode(data).decode(errors="surrogateescape")
            for path, data in case.get("files_b64", {}).items()
        }
        if (text := files.get("skills/tidy/SKILL.md")) is not None:
            yield re.sub(r"(?<=name: )tidy", "NAME", text)


def probes():
    yield from FRAMES
    yield from (skill(name, "description: Plain.") for name in NAMES)
    yield from (skill("name: NAME", "description: Plain.", extra) for extra in EXTRAS)
    for value in VALUES:
        yield skill("name: NAME", entry("description", value))
        yield from (skill("name: NAME", "description: Plain # cut", entry(key, value)) for key in OTHER_KEYS)


def combinations(seed, count):
    chance = random.Random(seed)
    for _ in range(count):
        lines = [
            chance.choice(NAMES) if chance.random() < 0.2 else "name: NAME",
            entry("description", chance.choice(VALUES if chance.random() < 0.7 else ["Plain.", "Use when: x"])),
            *(entry(key, chance.choice(VALUES)) for key in OTHER_KEYS if chance.random() < 0.25),
            *chance.sample(EXTRAS, chance.choice([0, 0, 1])),
        ]
        chance.shuffle(lines)
        text = chance.choice(["", "", "", "", "", "\ufeff"]) + skill(*lines)
        yield text.replace("\n", "\r\n") if chance.random() < 0.2 else text


def numbered(cases):
    """{path: bytes} from (path, text, encoding). DIGITS are octal, so that they also suit a leading zero."""
    files = {}
    for number, (path, text, encoding) in enumerate(cases):
        name = f"s{number:04}"
        text = text.replace("NAME", name).replace("DIGITS", f"{number:05o}")
        files[path.replace("NAME", name)] = text.encode(encoding, "surrogateescape")
    return files


def in_own_folders(texts):
    return [("NAME/SKILL.md", text, "utf-8") for text in texts]


def skill_disagreements(host, files, home, project, folder=".agents/skills"):
    root = write(project / folder, files)
    listed = {found.path: (found.name, found.description) for found in list_skills(host, home, project)}
    assert listed
    differences = []
    for path, data in files.items():
        placement = Placement(
            tuple(path.split("/")), read_sibling=lambda name: files.get(name.removeprefix("skills/"), "")
        )
        reading = readers_of(host)["skill"](Source(str(root / path), data), placement)
        modelled = (reading.name, reading.description) if reading.loaded else None
        real = listed.get(root / path)
        is_shadowed = real is None and any(name == reading.name for name, _ in listed.values())
        # Between quotes libyaml keeps a line separator, where its model folds that like any other line break.
        if modelled != real and repr(modelled) != repr(real).replace("\\u2028", " ") and not is_shadowed:
            differences.append({"path": path, "file": data, "client": real, "model": modelled or reading.reason})
    return differences


@pytest.mark.parametrize("host", HOSTS)
def test_skills(host, home, project):
    cases = in_own_folders([*dict.fromkeys(shared_cases()), *probes(), *combinations(seed=1, count=500)])
    cases += [(place, CLEAN, "utf-8") for place in PLACES]
    for encoding in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
        cases += [("NAME/SKILL.md", mark + CLEAN, encoding) for mark in ("", "\ufeff")]
    assert skill_disagreements(host, numbered(cases), home, project) == []


@pytest.mark.parametrize("host", HOSTS)
def test_a_skill_with_no_folder_of_its_own(host, home, project):
    cases = [(place, CLEAN, "utf-8") for place in ("SKILL.md", "NAME/SKILL.md")]
    assert skill_disagreements(host, numbered(cases), home, project) == []


@pytest.mark.parametrize("host", HOSTS)
def test_links_and_hidden_folders_in_the_hosts_own_folder(host, home, project):
    folder = f"{OTHER_HOSTS[host].project_folder}/skills"
    store = write(project / "store", {f"{name}/SKILL.md": CLEAN.replace("NAME", name) for name in ("file", "folder")})
    root = write(project / folder, {".hidden/SKILL.md": CLEAN.replace("NAME", "hidden")})
    (root / "folder").symlink_to(store / "folder")
    (root / "file").mkdir()
    (root / "file/SKILL.md").symlink_to(store / "file/SKILL.md")
    readings = [
        readers_of(host)["skill"](Source.read(str(path)), Placement(path.parts[-2:], path.is_symlink()))
        for path in (root / name / "SKILL.md" for name in ("file", "folder", ".hidden"))
    ]
    listed = {found.name for found in list_skills(host, home, project)}
    assert "folder" in listed
    assert listed == {reading.name for reading in readings if reading.loaded}


def agent_readings(host):
    texts = [skill("name: NAME", "description: Checks.", line) for line in AGENT_LINES]
    texts += [skill("description: No name."), skill("name: NAME"), skill("name: NAME X", "description: Checks.")]
    texts += [skill("name: NAME", entry("description", value)) for value in ("Use when: x", "", "[a]", "a\n  b")]
    texts += ["\ufeff" + CLEAN, "\n" + CLEAN, CLEAN.replace("\n", "\r\n"), "No header.\n"]
    cases = [("NAME.md", text, "utf-8") for text in texts]
    cases += [(place, CLEAN, "utf-8") for place in ("a/NAME.md", "_NAME.md", ".NAME.md", "NAME.txt", "NAME.agent.md")]
    return [
        (path, data, readers_of(host)["agent"](Source(path, data), Placement(tuple(path.split("/")))))
        for path, data in numbered(cases).items()
    ]


def is_fatal(reading):
    return "refuses to start" in reading.reason


@pytest.mark.parametrize("host", AGENT_FOLDERS)
def test_agents(host, home, project):
    cases = [(path, data, reading) for path, data, reading in agent_readings(host) if not is_fatal(reading)]
    write(home / AGENT_FOLDERS[host], {path: data for path, data, _ in cases})
    listed = {agent for agent in list_agents(host, home, project) if re.search(r"s\d{4}", agent.name)}
    assert listed == {(reading.name, reading.description) for _, _, reading in cases if reading.loaded}


@pytest.mark.parametrize("line", ["tools: Read, Grep", "color: blue"])
def test_one_agent_in_claude_codes_format_stops_opencode(line, home, project):
    text = skill("name: checker", "description: Checks.", line)
    write(project, {".opencode/agents/checker.md": text})
    assert is_fatal(readers_of("opencode")["agent"](Source("checker.md", text.encode()), Placement(("checker.md",))))
    with pytest.raises(ClientError, match=line.partition(":")[0]):
        list_skills("opencode", home, project)
