"""Asks the real clients which hooks and files do nothing. Each run of a client answers many cases."""

import json
import re
import shutil
import subprocess

import pytest

from gatewright import api
from gatewright.hosts.opencode import BUILT_IN_AGENTS
from support import client_rig as rig
from support.files import commit, write
from support.other_hosts import ClientError, _Session, list_agents

SETTINGS = ".claude/settings.json"
SH_IS_DASH = subprocess.run(["/bin/sh", "-c", "[[ 1 ]]"], capture_output=True, check=False).returncode != 0


def save(project, files):
    write(project, {name: text if isinstance(text, str) else json.dumps(text) for name, text in files.items()})


def group(hook):
    fields = {"command": hook} if isinstance(hook, str) else hook
    return {"hooks": [{"type": "command"} | fields]}


def marks(text):
    return set(re.findall(r"MARK(\w+)", text))


def faulted(path, event, hooks):
    """The names of the hooks that lint reports, each judged alone."""
    texts = {name: json.dumps({"hooks": {event: [group(hook)]}}) for name, hook in hooks.items()}
    return {name for name, text in texts.items() if api.lint(path, texts={path: text}).findings}


SCRIPTS = {
    "sound.sh": "#!/bin/sh\necho MARK$1\n",
    "bare.sh": "echo MARK$1\n",
    "bare.py": "import sys\nprint('MARK' + sys.argv[1])\n",
    "bom.sh": "\ufeff#!/bin/bash\n[[ 1 ]] && echo MARK$1\n",
    "crlf.sh": "if true; then\r\n  echo MARK$1\r\nfi\r\n",
    "short-crlf.sh": "echo MARK$1\r\n",
    "bash.sh": "#!/bin/bash\n[[ 1 ]] && echo MARK$1\n",
    "claims-sh.sh": "#!/bin/sh\n[[ 1 ]] && echo MARK$1\n",
}
STARTS = [
    *(f'"$CLAUDE_PROJECT_DIR/{name}" N' for name in SCRIPTS if "crlf" not in name),
    *(f'bash "$CLAUDE_PROJECT_DIR/{name}" N' for name in ("crlf.sh", "short-crlf.sh", "bom.sh", "claims-sh.sh")),
    'sh "$CLAUDE_PROJECT_DIR/bash.sh" N',
    "sh '${CLAUDE_PROJECT_DIR}/sound.sh' N",
    'sh "\\$CLAUDE_PROJECT_DIR/sound.sh" N',
    "sh \"$CLAUDE_PROJECT_DIR\"'/sound.sh' N",
    "sh %CLAUDE_PROJECT_DIR%/sound.sh N",
    'sh "~/sound.sh" N',
    "sh ~/sound.sh N",
    *({"command": "sh", "args": [f"{start}/sound.sh", "N"]} for start in
      ("${CLAUDE_PROJECT_DIR}", "$CLAUDE_PROJECT_DIR", "${HOME}", "~")),
    "[[ 1 ]] && echo MARKN", "[ a == a ] && echo MARKN", "[ a = a ] && echo MARKN", "cat <<< MARKN",
    "cat <(echo MARKN)", "a=b; echo ${a//b/c} MARKN", "a=bc; echo ${a:1} MARKN", "a=b; echo ${a:-c} ${a%b} MARKN",
    "a=(1 2); echo MARKN", "function f { echo MARKN; }; f", "false &>/dev/null || echo MARKN", "echo MARKN |& cat",
    "source /dev/null && echo MARKN", "bash -c '[[ 1 ]] && echo MARKN'", "echo '[[ <<<' $((1 + 1)) MARKN",
    "case let in source|let) echo MARKN;; esac",
    {"command": "[[ 1 ]] && echo MARKN", "shell": "bash"},
]  # fmt: skip


@pytest.mark.skipif(not SH_IS_DASH, reason="/bin/sh is bash here")
def test_a_hook_starts_just_when_lint_finds_no_fault(home, project):
    hooks = {str(n): json.loads(re.sub(r"(?<=[K \"])N\b", str(n), json.dumps(hook))) for n, hook in enumerate(STARTS)}
    write(home, SCRIPTS)
    save(project, SCRIPTS | {SETTINGS: {"hooks": {"SessionStart": [group(hook) for hook in hooks.values()]}}})
    for name in SCRIPTS:
        (project / name).chmod(0o755)
    started = marks(rig.run(home, project, "Hi").seen)
    differing = started ^ (hooks.keys() - faulted(SETTINGS, "SessionStart", hooks))
    assert [hooks[name] for name in differing] == [] and len(started) > 10


def outputs(event):
    named = {"hookEventName": event, "additionalContext": "MARK"}
    return [
        *({key: "MARK"} for key in ("additionalContext", "additional_context", "context", "feedback", "message")),
        {"hookSpecificOutput": named},
        {"hookSpecificOutput": {"additionalContext": "MARK"}},
        {"hookSpecificOutput": named | {"hookEventName": "Notification"}},
        {"hookSpecificOutput": named, "additionalContext": "too"},
        {"hookSpecificOutput": named, "decision": "allow"},
        {"hookSpecificOutput": named, "decision": "approve"},
    ]


def test_output_reaches_the_model_just_when_lint_finds_no_fault(home, project):
    table, sound = {}, set()
    for event in ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"):
        lines = [f"echo '{json.dumps(output)}'" for output in outputs(event)]
        hooks = {f"{event}{n}": line.replace("MARK", f"MARK{event}{n}") for n, line in enumerate(lines)}
        table[event] = [group(hook) for hook in hooks.values()]
        sound |= hooks.keys() - faulted(SETTINGS, event, hooks)
    save(project, {SETTINGS: {"hooks": table}})
    assert marks(rig.run(home, project, "Go", rig.script(rig.call("Bash", command="ls"))).seen) == sound != set()


def test_what_lint_calls_unset_or_ignored_is_so(home, project):
    names = ["CLAUDE_CHANGED_FILE", "CLAUDE_PROJECT_ROOT", "CLAUDE_ENV_FILE", "CLAUDE_PLUGIN_DATA", "ARGUMENTS"]
    names += ["CLAUDE_TRANSCRIPT_PATH", "file", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SESSION_ID"]
    hooks = {name: f'printf %s "${{{name}}}" > {name}' for name in names}
    keyed = {"command": 'echo "$A $B" >> keyed', "env": {"A": "1"}, "cwd": "/", "enabled": False, "once": True}
    groups = [*map(group, hooks.values()), group(keyed | {"matcher": "Write"}) | {"if": "Write"}]
    save(project, {SETTINGS: {"env": {"B": "${HOME}/b"}, "hooks": {"PostToolUse": groups}}})
    save(project, {".claudeignore": "private.txt\n", "private.txt": "MARKprivate"})
    calls = [rig.call("Bash", command="ls"), rig.call("Read", file_path=str(project / "private.txt"))]
    run = rig.run(home, project, "Go", rig.script(*calls))

    report = api.render(api.lint(), "json")
    # A hook that names a plugin's variable outside a plugin is not run at all.
    given = {name for name in names if (project / name).exists() and (project / name).read_text()}
    assert faulted(SETTINGS, "PostToolUse", hooks) == set(names) - given
    assert (project / "keyed").read_text() == " ${HOME}/b\n" * 2 and "`B` holds `${HOME}`" in report
    assert set(re.findall(r"ignores `(\w+)`", report)) == {"env", "cwd", "enabled", "once", "matcher", "if"}
    assert marks(run.seen) == {"private"} and "never reads `.claudeignore`" in report


def test_what_an_installed_plugin_loses(home, project):
    starts = {
        "inside": 'sh "${CLAUDE_PLUGIN_ROOT}/say.sh" inside',
        "outside": 'sh "${CLAUDE_PLUGIN_ROOT}/../say.sh" outside',
        "quoted": "sh '${CLAUDE_PLUGIN_ROOT}/say.sh' quoted",
    }
    ending = {"command": "sleep 3; touch ended", "timeout": 30}
    table = {"SessionStart": [group(hook) for hook in starts.values()], "SessionEnd": [group(ending)]}
    files = {"say.sh": "echo MARK$1\n", "kit/say.sh": "echo MARK$1\n", "kit/hooks/hooks.json": {"hooks": table}}
    files["kit/.claude-plugin/plugin.json"] = {"name": "anthropic-kit"}
    files["flat/plugin.json"] = {"name": "flat", "hooks": {"SessionStart": [group("echo MARKflat")]}}
    # A plugin that lies in a local marketplace runs where it is, so this one is fetched.
    source = {"source": "git-subdir", "url": project.as_uri(), "path": "kit"}
    entries = [{"name": "anthropic-kit", "source": source}, {"name": "flat", "source": "./flat"}]
    files[".claude-plugin/marketplace.json"] = {"name": "shop", "owner": {"name": "Team"}, "plugins": entries}
    save(project, files)
    commit(project)
    assert rig.manage(home, project, "plugin", "marketplace", "add", "./").returncode == 0
    for entry in entries:
        assert rig.manage(home, project, "plugin", "install", f"{entry['name']}@shop").returncode == 0

    assert marks(rig.run(home, project, "Hi").seen) == {"inside"} and not (project / "ended").exists()
    assert faulted("kit/hooks/hooks.json", "SessionEnd", {"ending": ending}) == {"ending"}
    assert faulted("kit/hooks/hooks.json", "SessionStart", starts) == {"outside", "quoted"}
    assert [finding.rule for finding in api.lint("flat").findings] == ["file-never-read"]


@pytest.mark.external
def test_gemini_drops_the_agents_of_an_extension_that_lint_reports(home, project):
    keys = {"own": "tools: [read_file]", "foreign": "tools: [Read]", "coloured": "color: red"}
    files = {
        f"agents/{name}.md": f"---\nname: {name}\ndescription: A.\n{key}\n---\nGo.\n" for name, key in keys.items()
    }
    save(project, files | {"gemini-extension.json": {"name": "kit", "version": "1.0.0"}})
    shutil.copytree(project, home / ".gemini/extensions/kit")
    loaded = {agent.name for agent in list_agents("gemini", home, project)} & keys.keys()
    reported = {finding.path[len("agents/") : -len(".md")] for finding in api.lint().findings}
    assert loaded == keys.keys() - reported == {"own"}


@pytest.mark.external
def test_opencodes_own_agents_and_a_command_that_stops_it(home, project):
    with _Session("opencode", home, project) as session:
        assert sorted(re.findall(r"(?m)^(\S+) \(\w+\)", session.run("agent", "list"))) == sorted(BUILT_IN_AGENTS)
        write(project, {".opencode/commands/greet.md": "---\ndescription: [a]\n---\nGreet.\n"})
        with pytest.raises(ClientError, match="Configuration is invalid"):
            session.run("debug", "config")
    assert [finding.rule for finding in api.lint().findings] == ["host-drops-file"]


@pytest.mark.parametrize("context", ["", "context: fork\n"], ids=["inline", "fork"])
def test_a_skills_hook_runs_just_when_lint_finds_no_fault(home, project, context):
    hooks = json.dumps({"PostToolUse": [group('touch "$CLAUDE_PROJECT_DIR/hooked"')]})
    save(project, {".claude/skills/tidy/SKILL.md": f"---\ndescription: Tidies.\n{context}hooks: {hooks}\n---\nTidy.\n"})
    rig.run(home, project, "/tidy", rig.script(rig.call("Bash", command="touch called")), "--allowedTools", "Bash")
    assert (project / "called").exists()
    expected = [] if (project / "hooked").exists() else ["hook-never-runs"]
    assert [finding.rule for finding in api.lint().findings] == expected
    assert bool(expected) == bool(context)
