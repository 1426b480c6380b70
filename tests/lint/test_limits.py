"""A bad file is reported, and the run goes on."""

import os
import tempfile

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from gatewright import api, deadline
from gatewright.hosts.claude import known
from gatewright.text.markdown import Markdown
from gatewright.text.source import MAX_BYTES, Source
from gatewright.text.validation import violations_of_schema
from gatewright.text.yaml_events import parse_events
from gatewright.text.yaml_values import YamlError, parse_yaml
from support.files import write
from support.linting import SKILL, findings, skill
from support.seeded import given

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
NEIGHBOUR = {".claude/skills/z/SKILL.md": skill("[a](gone.md)", name="z")}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a" * (MAX_BYTES + 1), "over the limit"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\r" + bytes(range(256)), "binary"),
        (skill().encode("utf-16"), "UTF-16"),
        (skill(header=BOMB), "20,000 values"),
        (skill(header="a: " + "[" * 20_000), "40 levels"),
        (skill(header="a: b\n" * 30_000), "100,000 characters"),
    ],
    ids=["size", "binary", "utf-16", "aliases", "nesting", "header"],
)
def test_past_a_limit(project, content, cause):
    bad, neighbour = findings(project, {SKILL: content} | NEIGHBOUR)
    assert (bad.rule, neighbour.rule) == ("file-unreadable", "broken-link")
    assert cause in bad.message


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # the timer may fire in the collector
def test_a_slow_file_is_given_up(project, monkeypatch):
    monkeypatch.setattr(deadline, "SECONDS_PER_FILE", 0.2)
    bad, neighbour = findings(project, {SKILL: skill("[a](b.md)\n" + "- - - - ``\n" * 150_000)} | NEIGHBOUR)
    assert "seconds" in bad.message and neighbour.rule == "broken-link"


def test_a_pipe_is_not_read(project):
    write(project, NEIGHBOUR | {".claude/skills/tidy/.keep": ""})
    os.mkfifo(SKILL)
    assert "not a regular file" in api.lint().findings[0].message


def test_a_folder_that_cannot_be_listed_is_reported(project, monkeypatch):
    def scandir(folder, real=os.scandir):  # permissions do not stop root, who runs CI
        if str(folder).endswith("tidy"):
            raise PermissionError(13, "Permission denied")
        return real(folder)

    monkeypatch.setattr(os, "scandir", scandir)
    assert [each.rule for each in findings(project, NEIGHBOUR | {SKILL: skill()})] == ["file-unreadable", "broken-link"]


def test_a_run_shared_among_cores_finds_everything(project):
    files = {f"skills/s{number}/SKILL.md": skill("[a](gone.md)", name=f"s{number}") for number in range(130)}
    assert sorted(finding.path for finding in findings(project, files)) == sorted(files)


SCRAPS = [
    "---",
    "\n",
    "\n",
    ": ",
    "name",
    "description",
    "tools",
    "hooks",
    "  ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    '"',
    "#",
    "`",
]
SCRAPS += ["!", "$1", "(a.md#b)", "&a ", "*a", "\t", "\r", "\\", "|", "PreToolUse", "/x", "@a.md", "<!--", "-->", "\0"]


@given(
    st.lists(st.sampled_from(SCRAPS), max_size=40).map("".join),
    st.sampled_from([SKILL, ".claude/agents/a.md", ".claude/commands/a.md", ".claude-plugin/plugin.json"]),
)
def test_no_text_breaks_the_linter(text, path):
    with tempfile.TemporaryDirectory() as folder:
        report = api.lint(write(folder, {path: f"---\n{text}\n---\n{text}"}), hosts=["claude-code", "codex", "spec"])
    assert report.files == 1 and all(finding.line >= 1 and finding.column >= 1 for finding in report.findings)


LINES = [
    "- `a` b `c`",
    "| `a` | b |",
    "| - | - |",
    "# h",
    "## h `a`",
    "```",
    "````",
    "  ```",
    "- ```",
    "~~~",
    "- a",
    "  b",
    "    c",
    "",
    "<!--",
    "-->",
    "`a",
    "> ```",
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from([*LINES, "", ""]), min_size=6, max_size=16).map("\n".join))
def test_parsing_a_stretch_agrees_with_parsing_the_whole(text):
    piecemeal, whole = (Markdown(Source("a.md", text.encode())) for _ in range(2))
    assert whole.spans is not None
    assert [piecemeal.context(at) for at in range(len(text))] == [whole.context(at) for at in range(len(text))]


WORDS = st.text(" a1.:#\"'\\-é[|", max_size=6) | st.sampled_from(["true", "null", "010", '"a b"'])


@settings(max_examples=600)
@given(st.lists(st.tuples(st.sampled_from(["name", "a-b", "null", "x1"]), WORDS), min_size=1, max_size=3))
def test_the_shortcut_for_simple_headers_agrees_with_the_parser(entries):
    def outcome(text):
        try:
            parsed = parse_yaml(text)
        except YamlError:
            return None
        return parsed.value, parsed.keys, [parsed.values[key] for key in parsed.keys]

    text = "".join(f"{key}: {value}\n" for key, value in entries)
    assert outcome(text) == outcome(text + "# a comment, which only the parser reads\n")


@given(st.lists(st.sampled_from(["a", "b c", "1", "true", "-", ".5", ",", ", ", " ", "x/y", "-a"]), max_size=6))
def test_a_one_line_list_is_read_as_the_parser_reads_it(pieces):
    text = f"tags: [{''.join(pieces)}]\n"
    try:
        expected = parse_events(text, False)
    except YamlError:
        with pytest.raises(YamlError):
            parse_yaml(text)
    else:
        found = parse_yaml(text)
        assert (found.value, found.keys) == (expected.value, expected.keys)
        assert found.values.items() <= expected.values.items()


@given(
    st.recursive(
        st.sampled_from([None, True, 0, 1, 2.0, 0.5, "", "plan"]),
        lambda inner: (
            st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "allow", "defaultMode"]), inner)
        ),
        max_leaves=4,
    )
)
def test_plain_keywords_are_judged_as_jsonschema_judges_them(value):
    shape = known.data("claude-settings")
    settings = dict.fromkeys(
        ["permissions", "statusLine", "cleanupPeriodDays", "feedbackSurveyRate", "enabledPlugins"], value
    )
    expected = {tuple(error.absolute_path) for error in Draft202012Validator(shape).iter_errors(settings)}
    assert {violation.path for violation in violations_of_schema(settings, shape)} == expected
