"""What `install`, `uninstall` and `doctor` tell a person."""

import json
import re
import shutil
import sys

import pytest

from gatewright.install.trials import in_words
from support.files import REPOSITORY, write


@pytest.mark.parametrize("options", [[], ["--project", "."]])
def test_uninstall_counts_the_files_that_install_counted(project, cli, options):
    written = re.search(r"(\d+) files written", cli("install", *options).out)[1]
    said = cli("uninstall", *options).out
    assert f"Removed {written} files" in said and ("edited settings.json" in said) == bool(options)


@pytest.mark.skipif(sys.platform == "win32", reason="its PATH is that of POSIX")
def test_doctor_says_how_a_plugin_can_find_the_tool(home, project, cli, monkeypatch):
    plugin = write(home / "plugin", {"pyproject.toml": ""})
    for folder in ("bin", "hooks", "validator/gatewright/workflow/definitions"):
        shutil.copytree(REPOSITORY / folder, plugin / folder)
    listing = {"plugins": {"gatewright@gatewright": [{"installPath": str(plugin)}]}}
    write(home, {".claude/plugins/installed_plugins.json": json.dumps(listing)})
    monkeypatch.setenv("PATH", str(home / "no programs"))
    status, out, _ = cli("doctor")
    assert status == 1 and "cannot find the `gatewright` program" in out and "to your PATH" in out
    assert "{" not in out and "pipx" not in out and len(out.splitlines()) == 1


@pytest.mark.parametrize(
    "answer", ['{"systemMessage": "Why."}', '{"hookSpecificOutput": {"additionalContext": "Why."}}', "Why."]
)
def test_a_hooks_answer_is_quoted_without_its_json(answer):
    assert in_words(answer) == "Why."
