"""Pairs of texts that name something which is not there. The first sends the agent to it, and the second does not."""

import json
import shutil

import pytest

from gatewright import api
from support.files import commit, git, write
from support.linting import SKILL, findings, instructions, saying, skill

FOLDER = SKILL.removesuffix("SKILL.md")
OTHER_SKILL = {
    ".claude/skills/date-order/SKILL.md": skill(name="date-order"),
    ".claude/skills/date-order/references/zones.md": "Zones.\n",
}
AGENT = {".claude/agents/checker.md": "---\nname: checker\ndescription: Checks a patch.\n---\nCheck it.\n"}
AGENT_A = "---\nname: a\ndescription: Plans.\n---\nPlan.\n"
AGENT_FOR_GEMINI = "---\nname: b\ndescription: Finds.\ntools: [glob]\n---\nFind.\n"
SERVER = json.dumps({"mcpServers": {"notes": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/dist/a.js"]}}})
MAKEFILE = {"Makefile": "test:\n\ttrue\n"}
SHIP = {".claude/commands/ship.md": "---\ndescription: Ships.\ndisable-model-invocation: true\n---\nShip.\n"}
FAR_APART = "\n\nSort the entries.\n" * 20
TABLE = "| Kind | {} |\n|---|---|\n| Zones | `references/zones.md` |"
LIST = "{}\n\n- `references/zones.md`"


def in_marketplace(body):
    shop = {"name": "shop", "owner": {"name": "K"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    return {".claude-plugin/marketplace.json": json.dumps(shop), "kit/skills/tidy/SKILL.md": skill(body)}


def with_script(path):
    return saying("Run `bash scripts/check.sh`.") | {f"{FOLDER}scripts/sort.sh": "", f"{FOLDER}{path}": ""}


def with_part(folder):
    page = {
        f"{FOLDER}time/pages/zones.md": "Read `references/order.md`.\n",
        f"{FOLDER}{folder}/references/order.md": "",
    }
    return saying("Read [this](time/pages/zones.md).") | page


def importing(beside):
    return {"CLAUDE.md": "Follow @./team.md\n", beside: ""}


PAIRS = {
    "another skill's, by a pronoun": (
        "missing-file",
        saying("Ask the calendar, and see `references/zones.md`."),
        saying("Ask the calendar, and see its `references/zones.md`."),
    ),
    "told not to call it": (
        "unknown-command",
        in_marketplace("Don't wait, invoke `/kit:spike`."),
        in_marketplace("Don't invoke `/kit:spike`."),
    ),
    "told not to skip it": (
        "unknown-agent",
        saying('Never run the tests without subagent_type: "cheker".') | AGENT,
        saying('Never call it with subagent_type: "cheker".') | AGENT,
    ),
    "marked as the wrong way": (
        "skill-not-callable",
        saying('If the tag is wrong, call Skill("ship").') | SHIP,
        saying('Wrong: Skill("ship")') | SHIP,
    ),
    "script that a plugin lost": (
        "missing-file",
        in_marketplace("Run `python3 skills/tidy/sort.py`."),
        in_marketplace("Run `python3 skills/theirs/sort.py`."),
    ),
    "made when it is first needed": (
        "missing-file",
        saying("Note it in `references/zones.md` (check if it is sorted)."),
        saying("Note it in `references/zones.md` (create if it is missing)."),
    ),
    "numbered stand-in": (
        "missing-file",
        saying("Read `references/step2.md`."),
        saying("Read `references/stepN.md`."),
    ),
    "document in the working directory": ("missing-file", saying("Read `./zones.md`."), saying("Read `./PLAN.md`.")),
    "quoted as an example": (
        "broken-link",
        saying("## Order\n\n> See [it](order.md)."),
        saying("## Example\n\n> See [it](order.md)."),
    ),
    "sample that holds a bare fence": (
        "broken-link",
        saying("```markdown\n# A\n```\n\n```\nsrc/\n```\n\nSee [it](order.md)."),
        saying("```markdown\n```sh\nls\n```\n\n```\nsrc/\n```\n\nSee [it](order.md).\n```"),
    ),
    "path in a sample report": (
        "stale-path",
        {"CLAUDE.md": "- `src/gone.py` is wrong\n", "src/a.py": ""},
        {"CLAUDE.md": "```\n- `src/gone.py` is wrong\n```\n", "src/a.py": ""},
    ),
    "trial of a skill": (
        "broken-link",
        {"skills/tidy-workspace/final/SKILL.md": skill("See [it](order.md).")},
        {"skills/tidy-workspace/iteration-1/new/SKILL.md": skill("See [it](order.md)."), SKILL: skill()},
    ),
    "in a list of what not to do": (
        "skill-not-callable",
        saying("## What it does\n\n- Invoke `/ship`.") | SHIP,
        saying("## What it does not do\n\n- Invoke `/ship`.") | SHIP,
    ),
    "instructions that a plugin keeps for reference": (
        "broken-link",
        in_marketplace("Sort.") | {"kit/src/AGENTS.md": "See [it](order.md).\n"},
        in_marketplace("Sort.") | {"kit/references/AGENTS.md": "See [it](order.md).\n"},
    ),
    "agent with a space in its name": (
        "unknown-agent",
        saying('Use subagent_type="Patch Checker".') | AGENT,
        saying('Use subagent_type="Patch Checker".')
        | {".claude/agents/a.md": "---\nname: Patch Checker\ndescription: A.\n---\n"},
    ),
    "script that the repository keeps for a project": (
        "missing-file",
        saying("Run `bash scripts/tick.sh`."),
        {"skills/tidy/SKILL.md": skill("Run `bash scripts/tick.sh`."), "starter/scripts/tick.sh": ""},
    ),
    "fixture of a skill": (
        "broken-link",
        saying("See [it](pages/a.md).") | {f"{FOLDER}pages/a.md": "See [it](order.md)."},
        saying("See [it](fixtures/a.md).") | {f"{FOLDER}fixtures/a.md": "See [it](order.md)."},
    ),
    "skill that sends the model to its command": (
        "duplicate-name",
        saying("Sort.") | {".claude/commands/tidy.md": "Merge.\n"},
        saying("Follow `.claude/commands/tidy.md`.") | {".claude/commands/tidy.md": "Merge.\n"},
    ),
    "notes in a folder named after an agent": (
        "agent-dropped",
        AGENT | {".claude/agents/planner/june.md": "# June\n", ".claude/agents/planner/a.md": AGENT_A},
        AGENT | {".claude/agents/checker/june.md": "# June\n", ".claude/agents/checker/a.md": AGENT_A},
    ),
    "server of a plugin with no manifest": (
        "server-never-starts",
        {".mcp.json": SERVER},
        {"kit/.mcp.json": SERVER},
    ),
    "told to leave the key alone": (
        "unknown-agent",
        saying("Set subagent_type: leave now.") | AGENT,
        saying("Set subagent_type: leave default.") | AGENT,
    ),
    "script in a shell comment": (
        "missing-file",
        saying("```sh\n(python scripts/build.py)\n```"),
        saying("```sh\n# (python scripts/build.py)\n```"),
    ),
    "one agent for each host": (
        "misspelt-tool",
        {"agents/claude/a.md": AGENT_A, "agents/more/b.md": AGENT_FOR_GEMINI},
        {"agents/claude/a.md": AGENT_A, "agents/gemini/b.md": AGENT_FOR_GEMINI},
    ),
    "short for a path given in full": (
        "missing-file",
        saying(f"{FAR_APART}See `references/zones.md`.") | OTHER_SKILL,
        saying(f"Read `../date-order/references/zones.md`.{FAR_APART}See `references/zones.md`.") | OTHER_SKILL,
    ),
    "said not to be bundled": (
        "missing-file",
        saying("Read `references/zones.md` (long, but needed)."),
        saying("Read `references/zones.md` (not bundled here)."),
    ),
    "list of files to fetch": (
        "missing-file",
        saying(LIST.format("Read these:")),
        saying(LIST.format("If not present, fetch these:")),
    ),
    "list of files to delete": (
        "stale-path",
        instructions("Create the report from these:\n- `src/draft.py`\n"),
        instructions("First, delete the leftovers in `src`:\n- `src/draft.py`\n"),
    ),
    "column of examples": ("missing-file", saying(TABLE.format("Guide")), saying(TABLE.format("Example"))),
    "script of a tree that is copied": (
        "missing-file",
        with_script("tools/check.sh"),
        with_script("assets/app/scripts/check.sh"),
    ),
    "import that is made from a template": ("broken-import", importing("team.txt"), importing("team.md.tmpl")),
    "start of several agents' names": (
        "unknown-agent",
        saying("Use `subagent_type: qa-lead`.") | AGENT,
        saying("Use `subagent_type: qa-\u2026`.") | AGENT,
    ),
    "word before an agent's name": (
        "unknown-agent",
        saying('- `subagent_type`: "Ops"') | AGENT,
        saying('- `subagent_type`: Use "checker"') | AGENT,
    ),
    "spellings that are compared": (
        "unknown-command",
        saying("Write `/date_order`.") | OTHER_SKILL,
        saying("Write `/date-order`, and never `/date_order`.") | OTHER_SKILL,
    ),
    "another project's, by its name": (
        "missing-file",
        saying("This skill's `references/zones.md` has them."),
        saying("The calendar app's `references/zones.md` has them."),
    ),
    "any file of a folder": (
        "missing-file",
        saying("Read `references/zones.md`."),
        saying("Read `references/filename.md`."),
    ),
    "from a part of a large skill": ("missing-file", with_part("other"), with_part("time")),
    "advice on links": (
        "broken-link",
        saying("For buttons: [Button](button.md)"),
        saying("Use relative links: [Button](button.md)"),
    ),
    "sentence to write": (
        "broken-link",
        saying("End here: see the [log](log.md)"),
        saying('End with: "See the [log](log.md)"'),
    ),
    "start of several targets": (
        "unknown-script",
        instructions("Run `make update-docs`.\n") | MAKEFILE,
        instructions("Run `make update-<name>`.\n") | MAKEFILE,
    ),
    "form that nobody filled in": (
        "unknown-script",
        instructions("```sh\n# Commands\nmake seed\n```\n") | MAKEFILE,
        instructions("```sh\n# Examples (replace with your own)\nmake seed\n```\n") | MAKEFILE,
    ),
    "example that is near a name": (
        "unknown-command",
        in_marketplace("Needs `kit:tidu`."),
        in_marketplace("Example: `kit:tidu`."),
    ),
    "message to print": (
        "skill-not-callable",
        saying("It is stale. Invoke /ship again.") | SHIP,
        saying("Print `It is stale. Invoke /ship again.`") | SHIP,
    ),
    "program that is built": (
        "missing-file",
        saying("Run `${CLAUDE_SKILL_DIR}/bin/sort`.") | {".gitignore": "tmp/\n"},
        saying("Run `${CLAUDE_SKILL_DIR}/bin/sort`.") | {".gitignore": "bin/\n"},
    ),
    "call that is shown to fail": (
        "unknown-agent",
        saying('Task(subagent_type="ops")'),
        saying('Task(subagent_type="ops")  <- this will fail'),
    ),
    "caller of this skill": (
        "skill-not-callable",
        saying("Use the Skill tool with `/ship`.") | SHIP,
        saying("This is started through the Skill tool by `/ship`.") | SHIP,
    ),
    "what is not to be called": (
        "unknown-command",
        in_marketplace("Now invoke the `kit:spike` skill."),
        in_marketplace("Do not invoke the `kit:spike` skill."),
    ),
    "fallback for a file that may exist": (
        "stale-path",
        instructions("Read `src/store.py` and `src/draft.py`.\n"),
        instructions("If `src/store.py` exists (or `src/draft.py`), read it.\n"),
    ),
    "document of a sample project": (
        "broken-link",
        {".claude/commands/draft.md": "See [it](./STYLE.md)\n"},
        {".claude/commands/draft.md": "See [it](./CONTRIBUTING.md)\n"},
    ),
    "README of what is spoken of": (
        "missing-file",
        saying("The bundled `zones.md` says so."),
        saying("The bundled `README.md` says so."),
    ),
    "call that is crossed out": (
        "unknown-agent",
        saying('- Task(subagent_type="ops")'),
        saying('- \u274c Task(subagent_type="ops")'),
    ),
    "file at the root": (
        "unknown-command",
        saying("Try `/TIDY` first."),
        saying("Try `.github/TIDY` first, and then `/TIDY`."),
    ),
    "namesake in another marketplace": (
        "unknown-command",
        in_marketplace("Install `kit@shop`. Run `/kit:spike`."),
        in_marketplace("Install `kit@makers`. Run `/kit:spike`."),
    ),
}


@pytest.mark.parametrize(("rule", "fault", "look_alike"), PAIRS.values(), ids=PAIRS)
def test_pair(project, rule, fault, look_alike):
    for name in ("fault", "look-alike"):
        git(project, "init", "-q", name)
    assert [finding.rule for finding in findings(project / "fault", fault)] == [rule]
    assert findings(project / "look-alike", look_alike) == []


def test_a_file_above_the_skill_is_named_by_its_path_from_there(project):
    git(project, "init", "-q")
    files = {"skills/tidy/SKILL.md": skill("See `../references/zones.md`."), "references/zones.md": ""}
    [finding] = findings(project, files)
    assert "at `../../references/zones.md`" in finding.message


@pytest.mark.parametrize(
    ("call", "path", "text"),
    [
        ('Use subagent_type: "checker".', "agents/checker.md", "Check it.\n"),
        ('Call Skill("sort").', "skills/sort.md", skill(name="sort")),
    ],
)
def test_a_call_of_a_file_that_does_not_load_names_that_file(project, call, path, text):
    found = findings(project, saying(call) | {f".claude/{path}": text})
    [message] = [finding.message for finding in found if finding.path == SKILL]
    assert f"does not load `{path}`" in message


@pytest.mark.parametrize(("beside", "told"), [("scripts/a.py", "will not find it"), ("a.md", "user's project has it")])
def test_a_script_may_be_the_projects_if_the_skill_has_none(project, beside, told):
    [finding] = findings(project, saying("Run `python scripts/sort.py`.") | {FOLDER + beside: ""})
    assert told in finding.message


def test_a_script_is_missed_before_its_deletion_is_staged(project):
    commit(write(project, saying("Run `python scripts/sort.py`.") | {f"{FOLDER}scripts/sort.py": ""}))
    assert api.lint().findings == []
    shutil.rmtree(project / FOLDER / "scripts")
    assert [finding.rule for finding in api.lint().findings] == ["missing-file"]
