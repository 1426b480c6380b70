"""gatewright.yaml, suppressions and baselines."""

import pytest

from support.files import write
from support.linting import SKILL, findings, found, skill

BROKEN = skill("See [it](gone.md).")


@pytest.mark.parametrize(("level", "expected"), [("off", []), ("warning", ["warning"]), ("error", ["error"])])
def test_rule_level(project, level, expected):
    files = {SKILL: BROKEN, "gatewright.yaml": f"lint:\n  rules: {{broken-link: {level}}}\n"}
    assert [finding.severity for finding in findings(project, files)] == expected


def test_the_nearest_configuration_applies(project):
    files = {f"{folder}/skills/tidy/SKILL.md": BROKEN for folder in ("a", "b", "c")}
    files |= {"gatewright.yaml": "lint: {exclude: [c/**]}", "a/gatewright.yaml": "lint: {rules: {broken-link: off}}"}
    assert [finding.path for finding in findings(project, files)] == ["b/skills/tidy/SKILL.md"]


def test_hosts_come_from_the_configuration_unless_given(project):
    files = {SKILL: "\ufeff" + skill(), "gatewright.yaml": "lint: {hosts: [codex]}"}
    assert found(project, files) == [("host-drops-file", 1)]
    assert found(project, files, hosts=["gemini"]) == []


def test_required_sections_apply_by_glob(project):
    files = {
        "skills/a/SKILL.md": skill("## Output\n\n## Workflow\n\n### First\n\nDo.", name="a"),
        "skills/b/SKILL.md": skill("```\n## Output\nx\n```\n\n<example>\n## WORKFLOW:\nDo.", name="b"),
        "commands/c.md": "Free form.\n",
        "gatewright.yaml": 'lint:\n  sections:\n    "{skills,agents}/[ab]*/SKILL.md": [Workflow, Output]\n',
    }
    messages = [finding.message for finding in findings(project, files)]
    assert messages == ["The required section “Output” is empty.", "The required section “Output” is missing."]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "lint:\n  rules:\n    broken-lnik: off\n",
            ":3:5: There is no rule `broken-lnik`. Did you mean `broken-link`?",
        ),
        ("lint:\n  exclde: []\n", ":2:3: `exclde` is not a known key. Did you mean `exclude`?"),
        ("lint:\n  hosts: [codx]\n", ":2:11: An item of `hosts` must be"),
        ("lint:\n  rules: {broken-link: loud}\n", ":2:24: `broken-link` must be off, warning or error"),
        ("lint: {}\nlint: {}\n", ":2:1: `lint` is given twice"),
        ("lint:\n  a: b: c\n", ":2:7: This cannot be read as YAML"),
        ("version: 2\n", ":1:10: Version 2 needs a newer gatewright."),
        ("- a\n", ":1:1: `the file` must be a mapping"),
        ("lint: {}".encode("utf-16"), ":1:1: This file is not UTF-8"),
    ],
)
def test_bad_configuration(project, cli, text, message):
    write(project, {SKILL: skill(), "gatewright.yaml": text})
    outcome = cli("lint")
    assert outcome.status == 2 and f"gatewright.yaml{message}" in outcome.err


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("[a](a.md) <!-- gatewright: ignore broken-link -->\n[b](b.md)", [("broken-link", 6)]),
        ("<!-- gatewright: ignore broken-link -- why -->\n\n[a](a.md)\n[b](b.md)", [("broken-link", 8)]),
        ("[a](a.md)\n\n<!-- gatewright: ignore-file broken-link, broken-anchor -->\n[b](#b)", []),
        ("<!-- gatewright: ignore argument-replaced-by-accident -->\n```sql\n\nWHERE a = $1\n```", []),
        ("<!-- GATEWRIGHT: ignore broken-link -->\n[a](a.md)", []),
        ("<!-- GateWright: IGNORE broken-link -->\n[a](a.md)", []),
        ("<!-- GATEWRIGHT: disable broken-link -->", [("unused-suppression", 5)]),
        ("`<!-- gatewright: ignore broken-link -->` [a](a.md)", [("broken-link", 5)]),
        ("<!-- gatewright: ignore broken-lnik -->\n[a](a.md)", [("unused-suppression", 5), ("broken-link", 6)]),
    ],
)
def test_suppression(project, body, expected):
    assert found(project, {SKILL: skill(body)}) == expected


def test_suppression_in_the_header(project):
    assert found(project, {SKILL: skill(header="description: Tidies.\n# gatewright: ignore unknown-key\nx: 1")}) == []


def test_a_baseline_holds_old_findings_wherever_they_move(project, cli, monkeypatch):
    write(project, {SKILL: BROKEN})
    assert cli("lint", "--baseline", "known.json").status == 2
    assert cli("lint", "--baseline", "known.json", "--write-baseline").status == 0
    write(project, {SKILL: skill("New text.\n\nSee [it](gone.md).")})
    monkeypatch.chdir(project / ".claude")
    assert cli("lint", "--strict", "--baseline", "../known.json").status == 0
    write(project, {SKILL: skill("See [it](gone.md).\n\nSee [it](gone.md).")})
    assert "1 error" in cli("lint", "--baseline", "../known.json").out


@pytest.mark.parametrize("text", ["", "[]", '{"version": 1, "findings": [3]}', '{"version": 2}'])
def test_a_bad_baseline_is_named(project, cli, text):
    write(project, {SKILL: BROKEN, "known.json": text})
    outcome = cli("lint", "--baseline", "known.json")
    assert outcome.status == 2 and "known.json" in outcome.err


def test_a_version_in_quotes_is_told_to_lose_them(project, cli):
    write(project, {"gatewright.yaml": 'version: "1"\n', SKILL: skill()})
    assert "must be 1, without quotes" in cli("lint").err
