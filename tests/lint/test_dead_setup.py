"""Parts of a set-up that do nothing, and their look-alikes, where no client needs asking."""

import json

import pytest

from support.files import commit, write
from support.linting import SKILL, findings, skill

SETTINGS = ".claude/settings.json"
PLUGIN = {".claude-plugin/plugin.json": '{"name": "kit"}'}
PACKAGE = {"package.json": '{"scripts": {"test": "true"}}'}
SOURCE = {"src/store.py": "", "web/src/app.ts": ""}
FOREIGN_AGENT = "---\nname: biller\ndescription: Bills.\nthinkingBudget: 5\n---\nBill.\n"
SHOP = json.dumps({"name": "shop", "owner": {"name": "Team"}, "plugins": [{"name": "qr", "source": "./qr"}]})


def hook(command, event="SessionStart", path=SETTINGS, **keys):
    return {path: json.dumps({"hooks": {event: [{"hooks": [{"type": "command", "command": command} | keys]}]}})}


def script(text):
    return hook('node "$CLAUDE_PROJECT_DIR/a.js"') | {"a.js": text}


def root_manifest(**keys):
    return {".claude-plugin/marketplace.json": SHOP, "qr/plugin.json": json.dumps({"name": "qr"} | keys)}


def nested(count):
    return {f".claude/skills/maths/s{n}/SKILL.md": skill(name=f"s{n}") for n in range(count)}


def opencode_command(agent):
    return {".opencode/commands/greet.md": f"---\nagent: {agent}\n---\nGreet.\n"}


CASES = [
    (script("console.log(JSON.stringify({additionalContext: a}))"), "hook-output-dropped"),
    (script("print({hookSpecificOutput: {additionalContext: a}})"), "hook-output-dropped"),
    (script("print({hookSpecificOutput: {hookEventName: 'Stop', additionalContext: a}})"), "hook-output-dropped"),
    (script("print({hookSpecificOutput: {hookEventName: name, additionalContext: a}})"), None),
    (script("const say = require('./say'); say({additionalContext: a})"), None),
    (hook("""echo '{"block": true}'""", "Stop"), "hook-output-dropped"),
    (hook("""echo '{"hookSpecificOutput": {"hookEventName": "Stop", "decision": "block"}}'""", "Stop"),
     "hook-output-dropped"),
    (hook("""echo '{"message": "done"}' | notify""", "Stop"), None),
    (hook("node /home/kestrel/guard.js"), "hook-path-not-shared"),
    (hook('node "C:\\Users\\kestrel\\guard.js"'), "hook-path-not-shared"),
    (hook("node /home/kestrel/guard.js", path=".claude/settings.local.json"), None),
    (hook("/home/linuxbrew/.linuxbrew/bin/jq ."), None),
    (hook("grep -q /Users/kestrel/ notes.txt"), None),
    ({".mcp.json": '{"mcpServers": {"a": {"command": "node", "args": ["/Users/k/a.js"]}}}'}, "server-never-starts"),
    (hook('for file in *.py; do wc "$file"; done'), None),
    (hook('echo "export A=1" >> "$CLAUDE_ENV_FILE"'), None),
    (hook("date", timout=5), "misspelt-key"),
    (hook("date", description="Shows the date.", enabled=True, commandWindows="date /t"), None),
    (PLUGIN | hook("date", "SessionEnd", "hooks/hooks.json", timeout=30, **{"async": True}), None),
    (hook("date", "SessionEnd", timeout=30), None),
    ({SETTINGS: '{"env": {"CACHE": "~/cache"}}'}, "variable-not-expanded"),
    ({SETTINGS: '{"env": {"PASSWORD": "pa$SWORD", "PRICE": "$5"}}'}, None),
    ({SETTINGS: '{"permissions": {"deny": ["Bash(npm run test:*)", "Bash(rm -rf *:*)", "Bash(scp *:* .)"]}}'}, None),
    ({".claudeignore": "a\n"} | hook("claude-ignore", "PreToolUse"), None),
    (root_manifest(skills="./extra/"), "file-never-read"),
    (root_manifest(version="1.0.0", skills="./skills/"), None),
    (opencode_command("plan"), None),
    (opencode_command("mine") | {"opencode.json": '{"agent": {"mine": {}}}'}, None),
    (opencode_command("team/a") | {".opencode/agents/team/a.md": "---\ndescription: A.\n---\nGo.\n"}, None),
    ({"CLAUDE.md": "```sh\npnpm test:e2e  # slow\n```\n"} | PACKAGE, "unknown-script"),
    ({"CLAUDE.md": "\ufeff```sh\r\nnpm run gone\r\n```\r\n"} | PACKAGE, "unknown-script"),
    (hook('exec node "$CLAUDE_PROJECT_DIR/gone.js"'), "hook-never-runs"),
    ({"AGENTS.md": "Run `make lint`.\n", "Makefile": "test build: a\n\ttrue\n"}, "unknown-script"),
    ({"AGENTS.md": "Run `just lint`.\n", "justfile": "test file='a':\n  true\n"}, "unknown-script"),
    ({"AGENTS.md": "Run `make build`, and\nmake sure\n", "Makefile": "test build: a\n\ttrue\n"}, None),
    ({"AGENTS.md": "Run `make lint`.\n", "Makefile": "include more.mk\ntest:\n"}, None),
    ({"CLAUDE.md": "Run `npm run dev`.\n", "web/package.json": '{"scripts": {"dev": "a"}}'} | PACKAGE, None),
    ({"CLAUDE.md": "Never use `npm run dev`. Use `yarn run tsc` or `pnpm install`.\n"} | PACKAGE, None),
    ({"CLAUDE.md": "Run `npm run dev`.\n"}, None),
    ({".claude/rules/a.md": "```sh\npython src/gone.py\n```\n"} | SOURCE, "stale-path"),
    ({"CLAUDE.md": "See `src/app.ts`, `lib/a.py` and `src/<name>.py`. Create `src/new.py`.\n"} | SOURCE, None),
    ({"CLAUDE.md": "See `src/keys.py`.\n", ".gitignore": "keys.py\n"} | SOURCE, None),
    ({"kits/a/.claude/CLAUDE.md": "See `src/gone.py`.\n"} | SOURCE, None),
    ({"kits/go/CLAUDE.md": "Run `npm run dev`.\n"} | PACKAGE, None),
    ({"web/CLAUDE.md": "Run `npm run dev`.\n"} | PACKAGE | SOURCE, "unknown-script"),
    ({"go.mod": "", "internal/agents/biller.md": FOREIGN_AGENT}, None),
    ({"go.mod": "", "agents/biller.md": FOREIGN_AGENT.replace("Bills.", "Bills.\ntools: Read")}, "unknown-key"),
    ({"agents/biller.md": FOREIGN_AGENT}, "unknown-key"),
    ({"src/skills/a/SKILL.md": skill("It is $1 per run.")} | PACKAGE, None),
    ({"skills/a/SKILL.md": skill("It is $1 per run.")} | PACKAGE, "argument-replaced-by-accident"),
    ({SKILL: skill("Write $1 for an argument, or $ARGUMENTS for all.")}, "argument-replaced-by-accident"),
    ({f".claude/skills/{n}/SKILL.md": skill(header="description: Only in /go.", name=n) for n in "ab"}, None),
    ({SKILL: skill("It is $15 per run.")}, None),
    ({SKILL: skill("See the audit skill's `references/a.md`.")}, None),
    ({SKILL: skill("See this skill's `references/a.md`.")}, "missing-file"),
    ({SKILL: skill("Use `assets/a.css`:\n\n```css\na {}\n```")}, None),
    ({SKILL: skill('```sh\ncat "${CLAUDE_SKILL_DIR}/state.json" 2>/dev/null\n```')}, None),
    ({SKILL: skill("!`budget-tool status`", "description: A.\nallowed-tools: Bash(budget-tool *)")}, None),
    ({SKILL: skill(), ".claude/skills-disabled/a/SKILL.md": skill("[a](gone.md)")}, None),
    ({".claude/skills/archive/SKILL.md": skill("[a](gone.md)")}, "broken-link"),
    ({".claude/commands/archive/a.md": "[a](./gone.md)"}, "broken-link"),
    ({SKILL: skill("Read the one that fits in `.claude/skills/maths/`.")} | nested(1), None),
    ({SKILL: skill()} | nested(1), "file-never-read"),
    ({SKILL: skill()} | nested(9), "file-never-read"),
    ({f"skills/s{n}/SKILL.md": skill(header="description: A.\norigin: us", name=f"s{n}") for n in range(3)}, None),
]  # fmt: skip


@pytest.mark.parametrize(("files", "rule"), CASES)
def test_case(project, files, rule):
    commit(write(project, files))
    assert [finding.rule for finding in findings(project, {})] == ([rule] if rule else [])


def test_skills_that_are_all_nested_are_each_an_error(project):
    assert [finding.severity for finding in findings(project, nested(6))] == ["error"] * 6


def test_a_stale_path_is_told_where_its_file_went(project):
    [finding] = findings(project, {"CLAUDE.md": "See `src/store.py`.\n", "src/db/store.py": ""})
    assert finding.help == "Did you mean `src/db/store.py`?"


@pytest.mark.parametrize(("value", "count"), [("false", 0), ("true", 1), ("true # not false", 1)])
def test_codex_has_a_guard_of_its_own(project, value, count):
    files = {".agents/skills/tidy/SKILL.md": skill(header="description: A.\ndisable-model-invocation: true")}
    files[".agents/skills/tidy/agents/openai.yaml"] = f"policy:\n  products: []\n  allow_implicit_invocation: {value}\n"
    assert len(findings(project, files, hosts=["codex"])) == count
