"""What is installed for the hosts other than Claude Code."""

import json
import re
import shlex
import subprocess
import tomllib

import pytest

from gatewright.install.conversion import converted_pack
from gatewright.install.folders import LAUNCHER, host_folder
from support.files import REPOSITORY, snapshot, write
from support.other_hosts import HOSTS

pytestmark = pytest.mark.parametrize("host", HOSTS)


def text_of(files, name):
    return next(text for path, text in files.items() if re.search(rf"/{name}(/SKILL|\.agent)?\.(md|toml)$", path))


@pytest.mark.parametrize("scope", [[], ["--project", "."]], ids=["user", "project"])
def test_an_install_passes_lint_and_leaves_no_trace(home, project, cli, host, scope):
    root = host_folder(host, project if scope else None)
    assert "advisory" in cli("install", "--host", host, *scope).out
    lint = cli("lint", "--format=json", "--host", host, root)
    assert lint.status == 0 and json.loads(lint.out)["findings"] == []
    assert max(path.stat().st_size for path in root.glob("[sc]*/**/*.*")) <= 8000
    assert "up to date" in cli("install", "--host", host, *scope).out
    assert cli("uninstall", "--host", host, *scope).status == 0
    assert snapshot(home) == snapshot(project) == {}


def test_the_hosts_own_variable_is_honoured(home, tmp_path, cli, monkeypatch, host):
    variable, below = {
        "codex": ("CODEX_HOME", "."),
        "gemini": ("GEMINI_CLI_HOME", ".gemini"),
        "opencode": ("XDG_CONFIG_HOME", "opencode"),
        "copilot": ("COPILOT_HOME", "."),
    }[host]
    monkeypatch.setenv(variable, str(tmp_path / "config"))
    cli("install", "--host", host)
    plan = (tmp_path / "config" / below / "skills/plan/SKILL.md").read_text()
    program = shlex.split(re.search(r"`([^`]*gatewright'?) check", plan)[1])
    assert program == [str(tmp_path / "config" / below / LAUNCHER)] and snapshot(home) == {}
    assert subprocess.run([*program, "--help"], env={}, capture_output=True).returncode == 0


def test_a_clash_on_one_host_stops_them_all(home, cli, host):
    write(host_folder(host, None), {"skills/feature/SKILL.md": "Mine\n"})
    before, hosts = snapshot(home), [f"--host={each}" for each in HOSTS]
    assert cli("install", *hosts).status == 1 and snapshot(home) == before
    assert "Would install" in cli("install", *hosts, "--prefix=gw-", "--dry-run").out and snapshot(home) == before


@pytest.mark.parametrize("prefix", ["", "gw-"])
def test_nothing_that_is_only_true_of_claude_code_is_left(host, prefix):
    files = converted_pack(host, prefix, "'/my home/gatewright'")
    everything = "\n".join(files.values())
    assert not re.search(r"`gatewright [a-z]|(Skill|Agent)`? tool|CLAUDE_|gatewright-(builder|planner)", everything)
    assert ("$ARGUMENTS" in everything) == (host in ("opencode", "copilot"))
    for_the_model = [text for path, text in files.items() if path[:7] == "skills/" and "disable-model" not in text]
    assert not any("$ARGUMENTS" in text for text in for_the_model)
    feature = text_of(files, f"{prefix}feature")
    assert {
        "codex": f"follows `${prefix}feature`",
        "gemini": "{{args}}",
    }.get(host, "$ARGUMENTS") in feature
    assert f"`{'$' if host == 'codex' else '/'}{prefix}feature approve`" in feature
    assert "/plan.md" in text_of(files, f"{prefix}feature-guide")
    assert host != "codex" or not re.search(rf"[\s`(]/{prefix}(feature|plan|approach|blueprint|orch)", everything)


def test_orchestrate_makes_sense_with_the_agents_that_are_there(host):
    files = converted_pack(host, "", "tool")
    orchestrate = text_of(files, "orchestrate") + text_of(files, "orchestrate-guide")
    assert "advisory" in orchestrate and "They install it themselves" in orchestrate
    assert "The builder" not in orchestrate
    named = set(
        re.findall(
            r"`(gatewright-[\w-]+)`", orchestrate + text_of(files, "feature-audit") + text_of(files, "implement-guide")
        )
    )
    assert named == {path[7:].partition(".")[0] for path in files if path.startswith("agents/")}


def test_the_auditor_of_an_orchestration_cannot_write_or_run(host):
    files = converted_pack(host, "", "tool")
    auditor, guide = text_of(files, "gatewright-artifact-auditor"), text_of(files, "orchestrate-guide")
    assert "`gatewright-artifact-auditor`" in guide and "gatewright-auditor" not in guide
    assert "Write" not in (REPOSITORY / "agents/gatewright-auditor.md").read_text().split("---")[1]
    limit = {
        "codex": 'sandbox_mode = "read-only"',
        "gemini": "tools:\n- read_file",
        "opencode": "bash: deny",
        "copilot": "tools:\n- read\n- search\n",
    }[host]
    assert limit in auditor and "write_file" not in auditor and "- edit" not in auditor
    shell = {"gemini": "run_shell_command", "copilot": "- execute"}.get(host)
    of_a_feature = text_of(files, "gatewright-auditor")
    if shell:
        assert shell in of_a_feature and shell not in auditor
    else:
        assert limit not in of_a_feature and "bash: deny" not in of_a_feature


@pytest.mark.parametrize("launcher", ["'/it'\"'\"'s/gatewright'", "'''\\1/gatewright"])
def test_any_path_survives_conversion(host, launcher):
    files = converted_pack(host, "", launcher)
    values = ["".join(tomllib.loads(text).values()) if path.endswith(".toml") else text for path, text in files.items()]
    assert f"`{launcher} check" in text_of(dict(zip(files, values, strict=True)), "feature-guide")
