"""The pack's own files."""

import json
import re

import pytest

import gatewright
from gatewright import api
from gatewright.workflow.orchestrate.trail import ROLES
from support.files import DATA, REPOSITORY

FILES = sorted(path for kind in ("skills", "commands", "agents") for path in REPOSITORY.glob(f"{kind}/**/*.md"))
TEMPLATES = {
    "approach": "drafts/approach.md",
    "plan": "drafts/tasks.md",
    "blueprint": "plans/export-notes.md",
    "feature-brief": "drafts/brief.md",
    "feature-spec": "specs/001-export-notes.md",
}


def template(skill):
    return re.search(r"(?s)(`{3,})markdown\n(.*?)\n\1\n", (REPOSITORY / f"skills/{skill}/SKILL.md").read_text())[2]


def test_strict_lint_passes():
    report = api.lint(REPOSITORY)
    assert report.findings == [] and report.files >= len(FILES)


def test_budgets():
    assert max(path.stat().st_size for path in FILES) < 8_000
    assert sum(len(api.preview(path).description) for path in FILES) < 1_500
    listed = [api.preview(path) for path in FILES if "disable-model-invocation" not in path.read_text()]
    assert sum(len(each.name.removeprefix("gatewright:") + each.description) for each in listed) < 1_091
    assert max(len(api.preview(path).body) for path in FILES if path.parent.name == "commands") < 600


@pytest.mark.parametrize(("skill", "sample"), TEMPLATES.items())
def test_a_template_has_its_samples_headings_and_columns(skill, sample):
    fixed = [line for line in template(skill).splitlines() if re.match(r"##|\| [A-Z#]", line) and "<" not in line]
    fixed = [line for line in fixed if line != "## Set-up"]  # which is optional
    fixed = [line for line in fixed if line != "## Ordinary uses"]  # which the released samples lack
    lines = iter((DATA / "notes" / sample).read_text().splitlines())
    assert len(fixed) > 6 and all(any(line.startswith(each) for line in lines) for each in fixed)


def test_the_command_and_the_planner_give_the_same_instructions():
    """Each must stand alone: one is typed, and the other is started with --agent."""
    command, planner = (
        (REPOSITORY / path).read_text()
        for path in ("skills/orchestrate-guide/SKILL.md", "agents/gatewright-planner.md")
    )
    assert command.partition("## Stops")[2] == planner.partition("## Stops")[2] != ""


@pytest.mark.parametrize("role", ROLES)
def test_each_agent_has_few_tools_and_can_ask(role):
    agent = api.preview(REPOSITORY / f"agents/gatewright-{role}.md")
    assert "clarification_needed" in agent.body
    assert bool({"Write", "Edit"} & set(agent.tools)) == (role in ("coder", "planner"))


def test_the_plugin_and_its_marketplace_have_the_packages_version():
    """The client offers no update while the version stays the same."""
    plugin, marketplace = (
        json.loads((REPOSITORY / f".claude-plugin/{name}.json").read_text()) for name in ("plugin", "marketplace")
    )
    assert {each["version"] for each in (plugin, *marketplace["plugins"])} == {gatewright.__version__}
