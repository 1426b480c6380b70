"""Pairs of trees that differ in one thing: lint reports the first, and its maintainer would shrug at the second."""

import json

import pytest

from gatewright import api
from support.files import git, write
from support.linting import SKILL, findings, instructions, saying, skill

AGENT = ".claude/agents/checker.md"
BLANK = "---\nname: [agent-name]\ndescription: [what it does]\n---\nWork.\n"
HIDDEN = skill(header="description: Rules.\nuser-invocable: false\ndisable-model-invocation: true")
FORKLESS = "---\ndescription: Plans.\nagent: Explore\n---\nPlan.\n"
SAMPLE = "{}\n\n```markdown\n# Title\n\n```bash\nmake\n```\n\n{}\n```"
TABLE = "| {} | {} |\n|---|---|\n| `/one:spike` | `/one:tidy` |"
UNNAMED_DENIAL = '{"hookSpecificOutput": {"permissionDecision": "deny"}}'
FLAT = {"skills/translate.md": skill(name="translate")}
MARKETPLACE = {
    ".claude-plugin/marketplace.json": json.dumps(
        {"name": "shop", "owner": {"name": "K"}, "plugins": [{"name": n, "source": f"./{n}"} for n in ("one", "two")]}
    ),
    "one/.claude-plugin/plugin.json": '{"name": "one"}',
    "two/.claude-plugin/plugin.json": '{"name": "two"}',
    "two/skills/date-order/SKILL.md": skill(name="date-order"),
    "two/skills/date-order/references/zones.md": "Zones.\n",
}


def agent(keys="", body="Check it."):
    return f"---\nname: checker\ndescription: Checks a patch.\n{keys}\n---\n{body}\n"


def in_plugin(body):
    return MARKETPLACE | {"one/skills/tidy/SKILL.md": skill(body)}


def hook(event):
    group = {"hooks": [{"type": "command", "command": "sh $CLAUDE_PROJECT_DIR/guard.sh"}]}
    return {".claude/settings.json": json.dumps({"hooks": {event: [group]}}), "guard.sh": "true\n"}


def guard(script):
    group = {"hooks": [{"type": "command", "command": 'sh "$CLAUDE_PROJECT_DIR/guard.sh"'}]}
    return {".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [group]}}), "guard.sh": script}


def passing_a_path(script):
    command = 'sh "$CLAUDE_PROJECT_DIR/tidy.sh" "$CLAUDE_TOOL_FILE_PATH"'
    group = {"hooks": [{"type": "command", "command": command}]}
    return {".claude/settings.json": json.dumps({"hooks": {"PostToolUse": [group]}}), "tidy.sh": script}


def printing(first_line):
    output = '{"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "Hi"}}'
    return hook("Stop") | {"guard.sh": f"{first_line}\necho '{output}'\n"}


def with_server(folder):
    server = {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server.js"]}
    return {
        f"{folder}/.claude-plugin/plugin.json": '{"name": "kit"}',
        f"{folder}/.mcp.json": json.dumps({"mcpServers": {"notes": server}}),
    }


def with_key(key, count):
    return {
        f".claude/skills/s{n}/SKILL.md": skill(header=f"description: Job {n}.\n{key}", name=f"s{n}")
        for n in range(count)
    }


def with_guide(body, guide="Guide.\n"):
    folder = SKILL.removesuffix("SKILL.md")
    return saying(body) | {f"{folder}references/guide.md": guide, f"{folder}scripts/sort.py": ""}


def with_commands(page):
    manifest = '{"name": "kit", "commands": ["./commands/fix.md"]}'
    return {".claude-plugin/plugin.json": manifest, "commands/fix.md": "Fix.\n", page: "Step one.\n"}


def in_category(body):
    other = "skills/time/date-order"
    return {
        "skills/work/tidy/SKILL.md": skill(body),
        f"{other}/SKILL.md": skill(name="date-order"),
        f"{other}/references/zones.md": "Zones.\n",
    }


def namesake(folder):
    return {"skills/work/tidy/SKILL.md": skill(), f"skills/{folder}/tidy/SKILL.md": skill()}


HOME_HOOK = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "/Users/kestrel/bin/ring"}]}]}}
STATUS = "| Status | File |\n|---|---|\n| {} | `references/zones.md` |"
FUNCTION = '```bash\nsort_by() {\n  local key="$1"\n}\n```'


def settings(value):
    return {".claude/settings.json": json.dumps(value)}


def command(body):
    return {".claude/commands/draft.md": body}


def linking_to(page, text="See [the plan](gone.md).\n"):
    return in_plugin(f"See [it](../../{page}).") | {f"one/{page}": text}


def matching(matcher):
    return settings(
        {"hooks": {"PostToolUse": [{"matcher": matcher, "hooks": [{"type": "command", "command": "date"}]}]}}
    )


def python_hook(readme, command='python3 "${CLAUDE_PLUGIN_ROOT}/ring.py"'):
    group = {"hooks": [{"type": "command", "command": command}]}
    hooks = json.dumps({"hooks": {"Stop": [group]}})
    return MARKETPLACE | {"one/hooks/hooks.json": hooks, "one/ring.py": "", "README.md": readme}


def beside_a_command(body):
    return in_plugin(body) | {"one/commands/tidy.md": "Sweep.\n"}


def with_arguments(body):
    return command(f"---\narguments:\n  - name: topic\n    required: true\n---\n{body}\n")


def notes_of_a_plugin(path):
    return MARKETPLACE | {"one/CLAUDE.md": f"It reads `{path}`.\n", "one/src/a.py": "", "scripts/a.sh": ""}


def through(page):
    return linking_to("docs/a.md", f"See [more](../{page}).\n") | {f"one/{page}": "See [the plan](gone.md).\n"}


def relative_hook(event):
    return settings({"hooks": {event: [{"hooks": [{"type": "command", "command": "sh ./a.sh"}]}]}}) | {"a.sh": ""}


def hook_with_once(event):
    return settings({"hooks": {event: [{"hooks": [{"type": "command", "command": "date", "once": True}]}]}})


def slow_hook(keys):
    return settings({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date", "timeout": 5000} | keys]}]}})


def attaching(count):
    names = [f"rule{number}.md" for number in range(count)]
    return saying("\n".join(f"Load @{name}" for name in names)) | {
        SKILL.replace("SKILL.md", name): "" for name in names
    }


def private_key(ending):
    return saying("-----BEGIN PRIVATE " + "KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQ" + ending)


LONG = "Keep each commit small.\n" * 1400
RULE = '---\ndescription: How to write agents.\npaths: "**/agents/*.md"\n---\nBe brief.\n'
DELEGATING = {".agents/skills/tidy/SKILL.md": skill('Use subagent_type: "checker".')}
FENCED_DIFF = "```\n!`git diff`\n```"
TWO_HINTS = saying("Sort.", "description: Tidies.\nargument-hint: [from] [to]")
OPEN_SAMPLE = "```markdown\n```bash\nmake\n```\n```\nmore\n```\n\n"


PAIRS = {
    "file of a skill that is named in part": (
        "missing-file",
        in_category("See `references/zones.md`."),
        in_category("See `references/zones.md`, which the date one has."),
    ),
    "list of the project's files": (
        "missing-file",
        saying("## Bundled scripts\n\n- `scripts/deploy.js` deploys"),
        saying("## Core patterns\n\n- `scripts/deploy.js` deploys"),
    ),
    "list of files to write": (
        "missing-file",
        with_guide("1. **Scripts**: (1)\n   - `scripts/push.sh` pushes"),
        with_guide("1. **Scripts to implement**: (1)\n   - `scripts/push.sh` pushes"),
    ),
    "file of a later phase": ("missing-file", saying(STATUS.format("Ready")), saying(STATUS.format("Phase 2"))),
    "argument of a script": (
        "argument-off-by-one",
        command("Release $ARGUMENTS.\n\n- `$1`: the crate\n"),
        command("Release $ARGUMENTS. The script gets the crate as `$1`.\n"),
    ),
    "usage message": (
        "argument-replaced-by-accident",
        saying('```bash\ncd "$(dirname $0)"\n```'),
        saying('```bash\necho "Usage: $0 FILE"\n```'),
    ),
    "skill that gets no arguments": (
        "argument-replaced-by-accident",
        saying(FUNCTION),
        saying(FUNCTION, "description: Sorts.\nuser-invocable: false"),
    ),
    "id with a prefix": ("unknown-command", in_plugin("Run `one:spike`."), in_plugin("The project uses `one:spike`.")),
    "id of another kind": (
        "unknown-command",
        in_plugin("Use the `one:spike` agent."),
        in_plugin("This command uses the `one:spike` workflow."),
    ),
    "link for the output": (
        "broken-link",
        {AGENT: agent(body="Read [the stack](03-stack.md).")},
        {AGENT: agent(body="Cross-reference other documents: [Stack](03-stack.md).")},
    ),
    "path in another repository": (
        "stale-path",
        instructions("Notes: `src/storage.py`\n"),
        instructions("Notes: `kestrel/shop` - `src/storage.py`\n"),
    ),
    "hook among dotfiles": ("hook-path-not-shared", settings(HOME_HOOK), settings(HOME_HOOK) | {".zshrc": ""}),
    "mode among dotfiles": (
        "key-in-wrong-place",
        settings({"permissions": {"defaultMode": "auto"}}),
        settings({"permissions": {"defaultMode": "auto"}}) | {".zshrc": ""},
    ),
    "key that the client writes": (
        "unknown-key",
        settings({"skipWorkflows": True}),
        settings({"skipWorkflowUsageWarning": True}),
    ),
    "file that is planned": (
        "missing-file",
        saying("See `references/zones.md` (short)."),
        saying("See `references/zones.md` (planned)."),
    ),
    "file of a skill in another category": (
        "missing-file",
        in_category("See `references/zones.md`."),
        in_category("See `date-order` (`references/zones.md`)."),
    ),
    "marker in a comment": (
        "unknown-command",
        in_plugin("Then the `one:meta` skill runs."),
        in_plugin("Keep `<!-- one:meta {} -->`."),
    ),
    "migration table": (
        "unknown-command",
        in_plugin(TABLE.format("New", "Old")),
        in_plugin(TABLE.format("Old", "New")),
    ),
    "former name": (
        "unknown-command",
        in_plugin("Formerly slow. Run `/one:spike`."),
        in_plugin("Formerly `/one:spike`."),
    ),
    "removed name": ("unknown-command", in_plugin("`/one:spike` is quick."), in_plugin("`/one:spike` was removed.")),
    "list of removed names": (
        "unknown-command",
        in_plugin("## Commands\n\n- `/one:spike`"),
        in_plugin("## Removed commands\n\n- `/one:spike`"),
    ),
    "anecdote": (
        "missing-file",
        saying("Run `bash scripts/join.sh`."),
        saying("The agent ran `bash scripts/join.sh`."),
    ),
    "template of a command": (
        "key-without-effect",
        {"kit/commands/draft.md": FORKLESS},
        {".specify/templates/commands/draft.md": FORKLESS, SKILL: skill()},
    ),
    "template of a plugin": ("server-never-starts", with_server("plugins/kit"), with_server("templates/kit")),
    "fence in a sample": (
        "broken-link",
        saying(SAMPLE.format("[Guide](./docs/guide.md)", "")),
        saying(SAMPLE.format("", "[Guide](./docs/guide.md)")),
    ),
    "script that reads the event anyway": (
        "hook-variable-unset",
        passing_a_path('# not from stdin\nwc "$1"\n'),
        passing_a_path('wc "${1:-$(jq -r .tool_input.file_path)}"\n'),
    ),
    "script for several events": ("hook-output-dropped", printing("date"), printing('MODE="$1"')),
    "build fragment": (
        "agent-dropped",
        {AGENT: agent(), ".claude/agents/tester.md": "Test.\n"},
        {AGENT: agent(), ".claude/agents/BASE_AGENT.md": "Test.\n"},
    ),
    "notes below the agents": (
        "agent-dropped",
        {".claude/agents/briefs/tester.md": "Test.\n"},
        {AGENT: agent(), ".claude/agents/briefs/tester.md": "Test.\n"},
    ),
    "part of a command": ("file-never-read", with_commands("commands/step.md"), with_commands("commands/fix/step.md")),
    "flat copy of a skill": (
        "file-never-read",
        {".claude/skills/tidy.md": skill()},
        {".claude/skills/tidy.md": skill(), SKILL: skill()},
    ),
    "command that forwards": (
        "duplicate-name",
        {SKILL: skill(), ".claude/commands/tidy.md": "Sweep.\n"},
        {SKILL: skill(), ".claude/commands/tidy.md": "Use the `tidy` skill.\n"},
    ),
    "badge": ("broken-link", saying("[Tests](tests/)"), saying("[![Tests](https://example.org/a.svg)](tests/)")),
    "further reading": (
        "file-not-attached",
        with_guide("Follow @references/guide.md"),
        with_guide("For more, see @references/guide.md"),
    ),
    "colour codes": ("invisible-character", saying("\x1b[8mINFO"), saying("\x1b[1;32mINFO\x1b[0m")),
    "setting on many files": ("unknown-key", with_key("max_steps: 3", 2), with_key("max_steps: 3", 5)),
    "another host's default": ("unknown-key", with_key("alwaysApply: true", 1), with_key("alwaysApply: false", 1)),
    "programs as tools": ("key-of-other-kind", with_key("tools: [Read]", 1), with_key("tools: [ffmpeg]", 1)),
    "notes as context": ("invalid-value", with_key("context: [fork]", 1), with_key("context: [It is old]", 1)),
    "another project's script": (
        "missing-file",
        saying("Run `python scripts/query.py`."),
        saying("In the repo root, run `python scripts/query.py`."),
    ),
    "script spoken of in a guide": (
        "missing-file",
        with_guide("Read `references/guide.md`.", "Run `scripts/seed.sh`.\n"),
        with_guide("Read `references/guide.md`.", "Many have `scripts/seed.sh`.\n"),
    ),
    "link to an ignored folder": (
        "broken-link",
        {"CLAUDE.md": "See [it](vendor/kit/).\n", ".gitignore": "vendor/other/\n"},
        {"CLAUDE.md": "See [it](vendor/kit/).\n", ".gitignore": "vendor/kit/\n"},
    ),
    "link to a usual document": (
        "broken-link",
        {AGENT: agent(body="Read the [rules](HOUSE_RULES.md).")},
        {AGENT: agent(body="Read the [rules](CODE_OF_CONDUCT.md).")},
    ),
    "blank agent": ("value-altered", {AGENT: BLANK}, {".claude/agents/agent.template.md": BLANK}),
    "a program's own skills": ("file-never-read", FLAT, FLAT | {"Cargo.toml": ""}),
    "file of another plugin's skill": (
        "missing-file",
        in_plugin("See `references/zones.md`."),
        in_plugin("See `date-order` and its `references/zones.md`."),
    ),
    "file of a skill from elsewhere": (
        "missing-file",
        saying("Follow `references/zones.md` in this skill."),
        saying("Follow `references/zones.md` in the date-order skill."),
    ),
    "folder made later": (
        "missing-file",
        in_plugin("Look in ${CLAUDE_PLUGIN_ROOT}/tasks/all.md first."),
        in_plugin("Look in ${CLAUDE_PLUGIN_ROOT}/tasks/ first."),
    ),
    "short lesson on skills": (
        "missing-file",
        saying("SKILL.md, SKILL.md and SKILL.md.\n\nIt reads `references/sales.md`."),
        saying("SKILL.md, SKILL.md and SKILL.md.\n\nIt reads `references/sales.md`.", "description: Creates skills."),
    ),
    "lesson on hooks": (
        "variable-not-expanded",
        saying("Run `sh ${CLAUDE_PLUGIN_ROOT}/a.sh`."),
        saying("Run `sh ${CLAUDE_PLUGIN_ROOT}/a.sh`.", "description: Helps to write a hook."),
    ),
    "skill of another plugin": (
        "unknown-skill",
        MARKETPLACE | {"one/agents/checker.md": agent("skills: [name-order]")},
        MARKETPLACE | {"one/agents/checker.md": agent("skills: [date-order]")},
    ),
    "skill read by its path": (
        "skill-unreachable",
        {SKILL: HIDDEN},
        {SKILL: HIDDEN, AGENT: agent(body=f"Read {SKILL} first.")},
    ),
    "archived namesake": ("duplicate-name", namesake("home"), namesake("deprecated")),
    "archived agent": (
        "unknown-skill",
        {"agents/work/checker.md": agent("skills: [tidy]")},
        {"agents/deprecated/checker.md": agent("skills: [tidy]"), "skills/sort/SKILL.md": skill(name="sort")},
    ),
    "triggers that are told anyway": (
        "unknown-key",
        saying("Sort.", "description: Tidies.\ntriggers: [tidy]"),
        saying("Sort.", "description: Use when asked to tidy.\ntriggers: [tidy]"),
    ),
    "agent that asks to be forked": (
        "key-of-other-kind",
        {AGENT: agent("context: inline")},
        {AGENT: agent("context: fork")},
    ),
    "path in the past": (
        "stale-path",
        {"CLAUDE.md": "`src/storage.py` is long.\n", "src/store.py": ""},
        {"CLAUDE.md": "`src/storage.py` was long.\n", "src/store.py": ""},
    ),
    "page for people": ("broken-link", linking_to("GUIDE.md"), linking_to("README.md")),
    "page of another skill": (
        "missing-file",
        in_plugin("See [it](more.md).") | {"one/skills/tidy/more.md": "See `references/days.md`.\n"},
        linking_to("skills/sort/more.md", "See `references/days.md`.\n")
        | {"one/skills/sort/SKILL.md": skill(name="sort"), "one/skills/sort/references/days.md": ""},
    ),
    "lesson on paths": (
        "missing-file",
        saying("Always read `references/guide.md`."),
        saying("Always use forward slashes: `references/guide.md`."),
    ),
    "sample of a hook": (
        "missing-file",
        in_plugin("```sh\n${CLAUDE_PLUGIN_ROOT}/hooks/ring.sh\n```"),
        in_plugin('```json\n{"command": "${CLAUDE_PLUGIN_ROOT}/hooks/ring.sh"}\n```'),
    ),
    "output of a build": ("missing-file", with_guide("Run `scripts/go.js`."), with_guide("Run `scripts/dist/go.js`.")),
    "link that may be dead": (
        "broken-link",
        saying("See [the rules](rules.md) for optional steps."),
        saying("See [the rules](rules.md) for more steps (if it exists)."),
    ),
    "link after a sample with no clear end": (
        "broken-link",
        {AGENT: agent(body="[Part 4](./04-deploy.md)")},
        {AGENT: agent(body=f"{OPEN_SAMPLE}```\n```\n\n[Part 4](./04-deploy.md)")},
    ),
    "command that may be absent": (
        "unknown-command",
        in_plugin("Run `/one:spike` if it fails."),
        in_plugin("Run `/one:spike` if it is installed."),
    ),
    "program with the plugin's name": (
        "unknown-command",
        in_plugin("Run `one:migrate`."),
        in_plugin("Run `one:migrate`.\n\n```sh\nbin/console one:backup\n```"),
    ),
    "file that a person attaches": (
        "file-not-attached",
        command("Follow @roadmap.md\n") | {".claude/commands/roadmap.md": "Plan.\n"},
        command("/draft @roadmap.md\n") | {".claude/commands/roadmap.md": "Plan.\n"},
    ),
    "index of files": (
        "file-not-attached",
        with_guide("- @references/guide.md"),
        with_guide("- @references/guide.md - the order of dates"),
    ),
    "variable in a comment": (
        "variable-not-expanded",
        in_plugin("```sh\ncd $CLAUDE_PLUGIN_ROOT\n```"),
        in_plugin("```sh\n# The shell has no $CLAUDE_PLUGIN_ROOT\n```"),
    ),
    "list of placeholders": (
        "argument-off-by-one",
        command("Fix $ARGUMENTS.\n\n- `$1`: the crate\n"),
        command("The engine knows:\n\n- `$1`, `$ARGUMENTS`, `$PLAN`\n"),
    ),
    "the rest of the arguments": (
        "argument-replaced-by-accident",
        command("Call $0. It costs $1+ in fees.\n"),
        command("Call $0, and say `$1+`.\n"),
    ),
    "name before a Korean particle": ("unknown-command", in_plugin("/one:spike\ub85c"), in_plugin("/one:tidy\ub85c")),
    "file that is promised": (
        "missing-file",
        saying("- `references/zones.md` - Zones (all)"),
        saying("- `references/zones.md` - Zones (coming)"),
    ),
    "guard that blocks by its status": (
        "hook-output-dropped",
        guard(f"echo '{UNNAMED_DENIAL}'\n[ -f frozen ] && exit 2\n"),
        guard(f"echo '{UNNAMED_DENIAL}' >&2\nexit 2\n"),
    ),
    "the shell's own command": (
        "permission-matches-nothing",
        {".claude/settings.json": '{"permissions": {"allow": ["Bash(command:ls)"]}}'},
        {".claude/settings.json": '{"permissions": {"allow": ["Bash(command:*)"]}}'},
    ),
    "list of what was removed": (
        "stale-path",
        instructions("These are in use:\n\n- Sorting (`src/a.py`)\n"),
        instructions("These were removed:\n\n- Sorting (`src/a.py`)\n"),
    ),
    "another host's spelling of a tool": (
        "misspelt-tool",
        {AGENT: agent("tools: Read, grep")},
        {AGENT: agent("tools: Read, Grep, grep")},
    ),
    "no memory": ("invalid-value", {AGENT: agent("memory: all")}, {AGENT: agent("memory: none")}),
    "hooks that the project's manifest names": (
        "file-never-read",
        {".claude/hooks/hooks.json": '{"hooks": {}}'},
        {
            ".claude/hooks/hooks.json": '{"hooks": {}}',
            ".claude-plugin/plugin.json": '{"name": "kit", "hooks": "./.claude/hooks/hooks.json"}',
        },
    ),
    "flat skills for the commands folder": (
        "file-never-read",
        FLAT | {"README.md": "Copy them to `~/.claude/skills`.\n"},
        FLAT | {"README.md": "Copy them to `~/.claude/commands`.\n"},
    ),
    "lesson in another language": (
        "missing-file",
        {".claude/skills/tidy/SKILL.md": skill("Voir `references/finance.md`.")},
        {".claude/skills/skill-creator/SKILL.md": skill("Voir `references/finance.md`.", name="skill-creator")},
    ),
    "column of other people's files": (
        "missing-file",
        saying("| Job | Guide |\n|---|---|\n| Sort | `references/sort.md` |"),
        saying("| Job | External guide |\n|---|---|\n| Sort | `references/sort.md` |"),
    ),
    "table of endpoints": ("unknown-command", saying("Type `/Tidy`."), saying("| `/Tidy` | GET |")),
    "arguments that are only described": ("invalid-value", with_arguments("On $topic."), with_arguments("On it.")),
    "spelling for another host": ("hook-never-runs", matching("Edit|write"), matching("Edit|Write|write")),
    "plugin that is not for Windows": (
        "hook-command-fragile",
        python_hook("For macOS, Linux and Windows.\n"),
        python_hook("For macOS and Linux.\n"),
    ),
    "project that has no other host": ("header-not-portable", TWO_HINTS | {".opencode/a": ""}, TWO_HINTS),
    "skill that wraps a command": (
        "duplicate-name",
        beside_a_command("Sort."),
        beside_a_command("Follow `../../commands/tidy.md`."),
    ),
    "flat skill read by its path": (
        "file-never-read",
        {".claude/skills/tidy.md": skill()},
        {".claude/skills/tidy.md": skill(), "CLAUDE.md": "Read .claude/skills/tidy.md first.\n"},
    ),
    "output shown as code": (
        "shell-runs-by-accident",
        saying(FENCED_DIFF),
        saying(FENCED_DIFF, "description: Reviews.\nallowed-tools: Bash(git diff:*)"),
    ),
    "code that strips a BOM": ("invisible-character", saying("Sort\ufeff them."), saying("`strip(/^\ufeff/)`")),
    "label in a pack of labels": (
        "unknown-key",
        saying("Sort.", "description: Tidies.\nteam: red"),
        saying("Sort.", "description: Tidies.\nteam: red") | with_key("origin: shop", 2),
    ),
    "menu key on an agent": (
        "key-of-other-kind",
        {AGENT: agent("disable-model-invocation: true")},
        {AGENT: agent("user-invocable: false")},
    ),
    "remark among the tools": (
        "unknown-tool",
        {AGENT: agent("tools: Read, Probe")},
        {AGENT: agent("tools: Read (only)")},
    ),
    "file that a program writes": ("stale-path", instructions("See `src/a.py`.\n"), instructions("See `src/a.log`.\n")),
    "file of a plugin's user": ("stale-path", notes_of_a_plugin("src/b.py"), notes_of_a_plugin("scripts/b.sh")),
    "command that an installer places": (
        "name-hides-builtin",
        {"commands/help.md": "---\ndescription: Helps.\nallowed-tools: Read\n---\nHelp.\n"},
        {"src/kit/commands/help.md": "---\ndescription: Helps.\nallowed-tools: Read\n---\nHelp.\n"},
    ),
    "unquoted path in a plugin that is not for Windows": (
        "hook-command-fragile",
        python_hook("For Windows too.\n", "uv run ${CLAUDE_PLUGIN_ROOT}/ring.py"),
        python_hook("For macOS.\n", "uv run ${CLAUDE_PLUGIN_ROOT}/ring.py"),
    ),
    "manual that a manual links to": ("broken-link", through("shared/b.md"), through("docs/b.md")),
    "rule about agents": (
        "agent-dropped",
        {".claude/agents/style.md": RULE},
        {".claude/rules/agents/style.md": RULE},
    ),
    "notes set apart among the agents": (
        "agent-dropped",
        {"agents/checker.md": agent(), "agents/more/a.md": agent().replace("checker", "a"), "agents/more/b.md": "B.\n"},
        {
            "agents/checker.md": agent(),
            "agents/_more/a.md": agent().replace("checker", "a"),
            "agents/_more/b.md": "B.\n",
        },
    ),
    "agent of the project's .claude": ("unknown-agent", DELEGATING, DELEGATING | {AGENT: agent()}),
    "copy for other hosts": (
        "name-hides-builtin",
        {".claude/skills/help/SKILL.md": skill(name="help")},
        {".agents/skills/help/SKILL.md": skill(name="help")},
    ),
    "built-in that few type": (
        "name-hides-builtin",
        {".claude/commands/resume.md": "Go on.\n"},
        {".claude/commands/checkpoint.md": "Save.\n"},
    ),
    "placeholder in capitals": (
        "missing-file",
        in_plugin("Run ${CLAUDE_PLUGIN_ROOT}/scripts/sort.py."),
        in_plugin("Run ${CLAUDE_PLUGIN_ROOT}/scripts/SCRIPT.py."),
    ),
    "translation of a copied article": (
        "broken-link",
        with_guide("Read `references/guide.md`.", "[German](guide-de.md)\n"),
        with_guide("Read `references/guide.md`.", "[German](README-de-DE.md)\n"),
    ),
    "link in a quoted example": (
        "broken-link",
        saying("Link each term, e.g. to the [glossary](terms.md)."),
        saying('Link each term, e.g. "RBAC ([glossary](terms.md))".'),
    ),
    "sample image": ("broken-link", saying("![A](img/flow.png)"), saying("![A](img/feature-example.png)")),
    "tools as a label": ("key-of-other-kind", with_key("tools: Read, Grep", 1), with_key("tools: Read, Grep", 2)),
    "command of another plugin": (
        "unknown-command",
        in_plugin("Run `/date-sorter`.") | {"one/commands/data-sorter.md": "Sort.\n"},
        in_plugin("Run `/date-order`.") | {"one/commands/data-order.md": "Sort.\n"},
    ),
    "names with a wildcard": ("unknown-command", saying("Run `/tidu`."), saying("List the `tidy-*` skill folders.")),
    "project that makes plugins": (
        "variable-not-expanded",
        {AGENT: agent(body="Check ${CLAUDE_PLUGIN_ROOT}/hooks.")},
        {AGENT: agent(body="Check ${CLAUDE_PLUGIN_ROOT}/hooks.")} | MARKETPLACE,
    ),
    "instructions that a plugin ships": (
        "instructions-too-long",
        MARKETPLACE | {"app/AGENTS.md": LONG},
        MARKETPLACE | {"one/AGENTS.md": LONG},
    ),
    "instructions to copy for another host": (
        "stale-path",
        {"app/AGENTS.md": "See `src/b.py`.\n", "app/a.py": "", "src/a.py": ""},
        {"codex/AGENTS.md": "See `src/b.py`.\n", "codex/a.py": "", "src/a.py": ""},
    ),
    "key that is cut short": ("pasted-secret", private_key("\n"), private_key("...\n")),
    "file that a command's author never had": (
        "stale-path",
        command("Read `src/store.py`.\n") | {"src/db/store.py": ""},
        command("Read `src/store.py`.\n") | {"src/db/notes.py": "", "examples/src/store.py": ""},
    ),
    "form to fill in": (
        "broken-link",
        with_guide("Read `references/guide.md`.", "# Design\n\n[Spec](../specs/notes.md)\n"),
        with_guide("Read `references/guide.md`.", "# Design: [title]\n\n[Spec](../specs/notes.md)\n"),
    ),
    "sample rows in a guide": (
        "broken-link",
        with_guide("Read `references/guide.md`.", "See [the pitch](pitches/zones.md).\n"),
        with_guide("Read `references/guide.md`.", "| Zones | [pitch](pitches/zones.md) |\n"),
    ),
    "anchor within a copied manual": (
        "broken-anchor",
        saying("## Variables\n\n[Note](#api-differences)"),
        with_guide("Read `references/guide.md`.", "## Variables\n\n[Note](#api-differences)\n"),
    ),
    "list to load if it is there": (
        "missing-file",
        saying("Load these:\n\n- `references/rails.md`"),
        saying("If a guide exists, load it:\n\n- `references/rails.md`"),
    ),
    "events with the plugin's prefix": (
        "unknown-command",
        in_plugin("Use `one:page-load`."),
        in_plugin("Use `one:page-load`, which follows `one:before-swap` and `one:after-swap`."),
    ),
    "command that forwards, in Japanese": (
        "duplicate-name",
        {SKILL: skill(), ".claude/commands/tidy.md": "tidy を実行\n"},
        {SKILL: skill(), ".claude/commands/tidy.md": "tidy スキルを使って\n"},
    ),
    "heading of a copied page": ("invisible-character", saying("## A [\u200bb](#a)"), saying("## A [\u200b](#a)")),
    "sentence about such characters": (
        "invisible-character",
        saying("Strip `[\u200b\u200c]` first."),
        saying("Strip zero-width characters, `[\u200b\u200c]`, first."),
    ),
    "price that needs seven words": ("argument-replaced-by-accident", saying("Pay $5 a day."), saying("Pay $6 a day.")),
    "hook at the start": ("hook-command-fragile", relative_hook("Stop"), relative_hook("SessionStart")),
    "once at the start": ("key-without-effect", hook_with_once("Stop"), hook_with_once("SessionStart")),
    "stray character in a copied page": (
        "invisible-character",
        with_guide("Read `references/guide.md`.", "So\u200brt the\u200b entries.\n"),
        with_guide("Read `references/guide.md`.", "Sort the\u200b entries.\n"),
    ),
    "numbered form of a name": (
        "stale-path",
        instructions("Decisions: `src/ADR-001-topic.md`\n"),
        instructions("Decisions: `src/ADR-NNN-topic.md`\n"),
    ),
    "destination of a move": (
        "stale-path",
        instructions("`a.py`, `src/a.py`\n"),
        instructions("`a.py` -> `src/a.py`\n"),
    ),
    "sentence that lint cannot read": (
        "stale-path",
        instructions("`src/old/store.py` 작성\n"),
        instructions("`src/notes.py` 작성\n"),
    ),
    "script that is said to be optional": (
        "missing-file",
        with_guide("Measure it:\n\n```sh\npython scripts/time.py\n```"),
        with_guide("Run `scripts/time.py` (if it exists).\n\n```sh\npython scripts/time.py\n```"),
    ),
    "pages of a website": ("unknown-command", saying("Run `/tidu`."), saying("Sources: `/tidu`, `/gain`, `/rates`.")),
    "example of an inline command": (
        "shell-runs-by-accident",
        saying(f"For example:\n{FENCED_DIFF}", "description: Reviews.\nallowed-tools: Read"),
        saying(f"The change:\n{FENCED_DIFF}", "description: Reviews.\nallowed-tools: Read"),
    ),
    "hook that nobody waits for": ("invalid-value", slow_hook({}), slow_hook({"async": True})),
    "mangled emoji": ("invisible-character", saying("## A\x04 Steps"), saying("## =\x04 Steps")),
    "name from a bundler": (
        "argument-replaced-by-accident",
        saying("It fails with `Map $1 is not defined`."),
        saying("It fails with `Map$1 is not defined`."),
    ),
    "a skill's own README": (
        "broken-link",
        saying("See [it](GUIDE.md).") | {SKILL.replace("SKILL", "GUIDE"): "See [the plan](gone.md).\n"},
        saying("See [it](README.md).") | {SKILL.replace("SKILL", "README"): "See [the plan](gone.md).\n"},
    ),
    "skill that is a form in another": (
        "broken-link",
        {"skills/tidy/SKILL.md": skill(), "skills/tidy/more/a/SKILL.md": skill("See [one](one.md).", name="a")},
        {"skills/tidy/SKILL.md": skill(), "skills/tidy/assets/a/SKILL.md": skill("See [one](one.md).", name="a")},
    ),
    "folder in a plugin": (
        "missing-file",
        in_plugin("Set DIR=${CLAUDE_PLUGIN_ROOT}/corpus.db"),
        in_plugin("Set DIR=${CLAUDE_PLUGIN_ROOT}/corpus"),
    ),
    "agent that an installer places": (
        "unknown-agent",
        saying('Use subagent_type: "builder".'),
        saying('Use subagent_type: "builder".') | {"templates/builder.agent.md": "Build.\n"},
    ),
    "triggers in a scheme of its own": (
        "unknown-key",
        with_key("auto_activate: [a]", 5),
        with_key("auto_activate: [a]\nteam: red\nrank: 1", 5),
    ),
    "heading with a superscript": (
        "broken-anchor",
        saying("## 2d2. Draft\n\n[Up](#2d-draft)"),
        saying("## 2d\u00b2. Draft\n\n[Up](#2d-draft)"),
    ),
    "another host's plugin": (
        "value-cut-by-comment",
        {"kit/skills/tidy/SKILL.md": skill(header="description: Posts to #news.")},
        {"kit/skills/tidy/SKILL.md": skill(header="description: Posts to #news."), "kit/.codex-plugin/a.json": "{}"},
    ),
    "places where a file should be": (
        "stale-path",
        instructions("Required reading:\n\n- `src/cart/NOTES.md`\n"),
        instructions("Required locations:\n\n- `src/cart/NOTES.md`\n"),
    ),
    "export for other hosts": (
        "misspelt-key",
        {".agents/skills/tidy/SKILL.md": skill(header="description: Tidies.\nuser_invocable: false")},
        {".agents/skills/tidy/SKILL.md": skill(header="description: Tidies.\nuser_invocable: false")} | settings({}),
    ),
    "host that the repository does not use": (
        "host-drops-file",
        {".agents/skills/tidy/SKILL.md": "---\ndescription: Tidies.\n---\nSort.\n"},
        {".agents/skills/tidy/SKILL.md": "---\ndescription: Tidies.\n---\nSort.\n", ".codex/config.toml": ""},
    ),
    "link in a form": (
        "broken-link",
        with_guide("Read `references/guide.md`.", "# Plan\n\nSee [it](source.md)\n"),
        with_guide("Read `references/guide.md`.", "# {title}\n\nSee [it](source.md)\n"),
    ),
    "label for a marketplace": (
        "unknown-key",
        {AGENT: agent("floor: none")},
        MARKETPLACE | {"one/agents/checker.md": agent("floor: none")},
    ),
    "removal told over two lines": (
        "stale-path",
        instructions("- The viewer stays,\n  along with `src/board.py`.\n"),
        instructions("- The viewer was removed,\n  along with `src/board.py`.\n"),
    ),
    "plan mode that changes nothing": (
        "key-without-effect",
        MARKETPLACE | {"one/agents/checker.md": agent("tools: Read, Edit\npermissionMode: plan")},
        MARKETPLACE | {"one/agents/checker.md": agent("tools: Read\npermissionMode: plan")},
    ),
    "command that is a copy of its skill": (
        "duplicate-name",
        saying("Sort.\n" * 50) | {".claude/commands/tidy.md": "Sweep.\n" * 50},
        saying("Sort.\n" * 50) | {".claude/commands/tidy.md": "Sort.\n" * 50},
    ),
    "row of a removed file": (
        "missing-file",
        saying("| File | Fate |\n|---|---|\n| `references/a.md` | Kept |"),
        saying("| File | Fate |\n|---|---|\n| `references/a.md` | Removed |"),
    ),
    "route in a bundled page": (
        "unknown-command",
        saying("Not `/Tidy`."),
        with_guide("Read `references/guide.md`.", "Not `/Tidy`.\n"),
    ),
    "row of a report to write": (
        "broken-link",
        command("Then [the report](./01-craft.md).\n"),
        command("| Agent | File |\n|---|---|\n| Craft | [it](./01-craft.md) |\n"),
    ),
    "context that asks for no fork": ("invalid-value", with_key("context: forked", 1), with_key("context: none", 1)),
    "instructions kept to be installed": (
        "broken-import",
        {".claude/CLAUDE.md": "Follow @rules/git.md\n"},
        {".claude/config/global/CLAUDE.md": "Follow @rules/git.md\n"},
    ),
    "command's copy for another host": (
        "file-never-read",
        {".claude/skills/made/draft/SKILL.md": skill(name="draft")},
        {".claude/skills/made/draft/SKILL.md": skill(name="draft")} | command("Draft.\n"),
    ),
    "sum in a command's output": ("argument-off-by-one", command("Total $2\n"), command("Total $5\n")),
    "files to read when needed": ("file-not-attached", attaching(5), attaching(6)),
    "unquoted path in no guard": ("hook-command-fragile", hook("PreToolUse"), hook("Stop")),
    "a team's own /plan": (
        "name-hides-builtin",
        {".claude/commands/help.md": "Help.\n"},
        {".claude/commands/plan.md": "Plan.\n"},
    ),
}


@pytest.mark.parametrize(("rule", "fault", "look_alike"), PAIRS.values(), ids=PAIRS)
def test_pair(project, rule, fault, look_alike):
    for name in ("fault", "look-alike"):
        git(project, "init", "-q", name)
    assert rule in [finding.rule for finding in findings(project / "fault", fault)]
    assert findings(project / "look-alike", look_alike) == []


def test_a_link_to_what_a_script_fetches_is_not_dangling(project):
    git(project, "init", "-q")
    write(project, {SKILL: skill(), ".gitignore": "vendor/kit/\n"})
    (project / ".claude/skills/fetched").symlink_to("../../vendor/kit/fetched")
    (project / ".claude/skills/gone").symlink_to("../../vendor/gone")
    assert [finding.path for finding in api.lint().findings] == [".claude/skills/gone"]


def test_a_preloaded_skill_may_come_from_an_enabled_plugin(project):
    assert [finding.severity for finding in findings(project, {AGENT: agent("skills: [tidy]")})] == ["error"]
    settings = {".claude/settings.json": '{"enabledPlugins": {"kit@shop": true}}'}
    assert [finding.severity for finding in findings(project, settings)] == ["warning"]


@pytest.mark.parametrize(
    ("line", "rule"), [("Agent name: $1", "argument-off-by-one"), ("Postage: $1", "argument-replaced-by-accident")]
)
def test_a_labelled_argument_is_not_to_be_escaped(project, line, rule):
    assert [finding.rule for finding in findings(project, saying(line))] == [rule]


@pytest.mark.parametrize("body", ['```sh\nBRANCH="$1"\n```', 'Study every part of "$1".'])
def test_a_commands_own_argument_is_not_to_be_escaped(project, body):
    assert [finding.rule for finding in findings(project, command(body))] == ["argument-off-by-one"]


def test_a_file_that_is_never_read_calls_nothing(project):
    files = {SKILL: skill(), ".claude/skills/flat.md": skill("Run `/tidu`.", name="flat")}
    assert [finding.rule for finding in findings(project, files)] == ["file-never-read"]


@pytest.mark.parametrize(("mode", "severity"), [("plan", "error"), ("acceptEdits", "warning")])
def test_a_lost_mode_is_an_error_if_it_was_a_limit(project, mode, severity):
    found = findings(project, MARKETPLACE | {"one/agents/checker.md": agent(f"permissionMode: {mode}")})
    assert [finding.severity for finding in found] == [severity]


def test_inspect_shows_the_characters_that_lint_excuses(project, cli):
    assert findings(project, saying("Strip zero-width characters, `[\u200b\u200c]`, first.")) == []
    assert "U+200B" in cli("inspect").out


def test_a_fragment_among_agents_that_load_is_a_warning(project):
    fragment = {".claude/agents/contract.md": "Never merge.\n"}
    assert [finding.severity for finding in findings(project, fragment)] == ["error"]
    assert [finding.severity for finding in findings(project, {AGENT: agent()})] == ["warning"]


@pytest.mark.parametrize(
    ("hint", "severity"), [("[ticket id]", "warning"), ("[id] [--as NAME]", "error"), ("[description]", "error")]
)
def test_code_past_the_words_that_a_hint_asks_for_is_a_warning(project, hint, severity):
    found = findings(project, command(f'---\nargument-hint: "{hint}"\n---\n{FUNCTION}\n'), pedantic=True)
    assert [finding.severity for finding in found] == [severity]


def test_a_line_is_reported_for_the_placeholder_that_needs_the_fewest_words(project):
    [finding] = findings(project, command("```sh\nawk '{p=$2} $0==b {print p}'\n```\n"))
    assert "`$0`" in finding.message


def test_each_mention_of_a_stale_path_is_reported(project):
    assert [finding.line for finding in findings(project, instructions("See `src/a.py`.\n\nRead `src/a.py`.\n"))] == [
        1,
        3,
    ]


def test_a_command_fails_although_another_skill_has_its_script(project):
    git(project, "init", "-q")
    scripts = {"skills/work/tidy/scripts/sort.py": "", "skills/time/date-order/scripts/draw.py": ""}
    found = findings(project, in_category("```sh\npython scripts/draw.py\n```") | scripts)
    assert [(finding.rule, finding.severity) for finding in found] == [("missing-file", "error")]


def test_a_file_that_another_skill_has_is_an_error_only_if_called_bundled(project):
    git(project, "init", "-q")
    for body, severity in (("See", "warning"), ("See the bundled", "error")):
        found = findings(project, in_category(f"{body} `references/zones.md`."))
        assert [finding.severity for finding in found] == [severity]


def test_an_address_as_a_source_is_not_called_a_missing_folder(project):
    shop = {"name": "shop", "owner": {"name": "K"}, "plugins": [{"name": "one", "source": "github:kestrel/one"}]}
    [finding] = findings(project, {".claude-plugin/marketplace.json": json.dumps(shop)})
    assert "is an address" in finding.message
    assert '"source": "github"' in finding.help


def test_a_loop_over_a_scripts_arguments_is_not_to_be_renumbered(project):
    found = findings(project, command('```bash\nwhile [ $# -gt 0 ]; do\n  echo "$1"\n  shift\ndone\n```\n'))
    assert [finding.rule for finding in found] == ["argument-replaced-by-accident"]


def test_a_finding_is_made_once_on_a_line(project):
    found = findings(project, saying("a\u200bb\u200bc\u2063d\ne\u200bf"))
    assert [finding.column for finding in found] == [2, 6, 2]


def test_a_fault_in_a_template_is_a_warning(project):
    git(project, "init", "-q")
    found = findings(
        project, {f"{folder}/.claude/commands/draft.md": FORKLESS for folder in ("app", "templates")}, pedantic=True
    )
    assert [finding.severity for finding in found] == ["error", "warning"]


def test_a_sum_among_prices_is_no_argument(project):
    found = findings(project, {".claude/commands/quote.md": "- Video: $20\n- Text: $1\n"})
    assert [finding.rule for finding in found] == ["argument-replaced-by-accident"]


@pytest.mark.parametrize(
    ("certain", "doubtful"),
    [
        ("Run `/one:spike`.", "The agent then has `one:spike`."),
        ("Run the `one:spike` skill.", "It goes with `/one:spike`."),
        ("Sort $ARGUMENTS. It costs $2 per day.", "It costs $2 per day."),
        ("Sort $ARGUMENTS.\n\n```sh\nawk '$0 > 3'\n```", f"Sort $ARGUMENTS.\n\n{FUNCTION}"),
        ("Load the `ship` skill.", "Load the `ship` skill, and follow its SKILL.md."),
    ],
)
def test_an_error_needs_certainty(project, certain, doubtful):
    ship = {
        "one/skills/ship/SKILL.md": skill(header="description: Ships.\ndisable-model-invocation: true", name="ship")
    }
    assert [finding.severity for finding in findings(project, in_plugin(certain) | ship)] == ["error"]
    assert [finding.severity for finding in findings(project, in_plugin(doubtful))] == ["warning"]


def test_a_long_skill_is_reported_only_on_request(project):
    assert findings(project, saying("Sort the entries.\n" * 1800)) == []


def test_a_copy_in_the_shared_folder_is_not_claude_codes(project):
    copies = {f"{folder}/skills/help/SKILL.md": skill(name="help") for folder in (".claude", ".agents")}
    assert [finding.path for finding in findings(project, copies)] == [".claude/skills/help/SKILL.md"]
