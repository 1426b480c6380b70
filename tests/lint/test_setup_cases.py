"""The small trees of setup-cases.json, each with its model-labelled result."""

import json

import pytest

from support.files import DATA, commit, git, snapshot, write

CASES = {case["name"]: case for case in json.loads((DATA / "setup-cases.json").read_bytes())}
RULES = {
    "gemini-command-bad-toml": "host-drops-file",
    "hook-matcher-tool-colon-path": "hook-never-runs",
    "hook-script-not-executable": "hook-never-runs",
    "hooks-json-in-project": "file-never-read",
    "marketplace-source-no-dot": "invalid-manifest",
    "opencode-bare-star-permission": "deny-rule-lost",
    "plugin-skill-vs-command": "duplicate-name",
    "hook-context-top-level": "hook-output-dropped",
    "hook-script-crlf": "hook-never-runs",
    "plugin-root-single-quoted": "hook-never-runs",
    "settings-env-not-expanded": "variable-not-expanded",
    "gemini-extension-claude-tools": "host-drops-file",
    "colon-star-in-middle-and-end": "permission-matches-nothing",
    "manifest-at-plugin-root": "file-never-read",
    "invented-hook-variable": "hook-variable-unset",
    "plugin-reaches-outside": "hook-path-not-shared",
    "opencode-command-unknown-agent": "unknown-agent",
    "reserved-name-installs": "invalid-manifest",
    "hook-at-authors-home": "hook-path-not-shared",
    "claudeignore": "file-never-read",
    "plugin-session-end-timeout": "key-without-effect",
    "stale-script-in-instructions": "unknown-script",
    "bashism-in-hook": "hook-needs-bash",
    "identical-descriptions": "duplicate-description",
    "basedir": "variable-not-expanded",
    "claude-md-import": "broken-import",
    "claude-md-only": "broken-link",
    "link-after-create-verb": "broken-link",
    "marketplace-version-drift": "versions-differ",
    "mcp-json-syntax": "invalid-json",
    "permission-colon-star": "permission-matches-nothing",
    "plugin-mcp-tool-name": "misspelt-tool",
    "reserved-plugin-name": "invalid-manifest",
    "rule-globs-key": "rule-always-loaded",
    "settings-bad-value": "settings-voided",
    "settings-mcpservers": "key-in-wrong-place",
    "fix-grants-bash": "misspelt-key",
    "fix-leaves-agent-toolless": "key-of-other-kind",
}
WARNINGS = (
    "basedir",
    "marketplace-version-drift",
    "reserved-plugin-name",
    "plugin-reaches-outside",
    "opencode-command-unknown-agent",
    "reserved-name-installs",
    "hook-at-authors-home",
    "claudeignore",
    "plugin-session-end-timeout",
    "stale-script-in-instructions",
    "bashism-in-hook",
    "identical-descriptions",
)


def lay_out(project, name):
    write(project, CASES[name]["files"])
    for link, target in CASES[name].get("links", {}).items():
        (project / link).parent.mkdir(parents=True, exist_ok=True)
        (project / link).symlink_to(target)


def findings(cli, *flags):
    return json.loads(cli("lint", "--format", "json", *flags).out)["findings"]


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case["expect"] != "other"])
def test_case(project, cli, name):
    case = CASES[name]
    lay_out(project, name)
    before, found = snapshot(project), findings(cli, *case["flags"])
    cli("lint", *case["flags"], "--fix")
    assert (snapshot(project) != before) == (name == "link-after-create-verb")
    if name not in RULES:
        assert case["expect"] in ("no-finding", "no-error") and found == []
        return
    expected = (RULES[name], "warning" if name in WARNINGS else "error")
    assert [(each["rule"], each["severity"]) for each in found] == [expected] * (1 + (name == "link-after-create-verb"))
    assert case["path"] in (None, found[0]["path"])


def test_a_list_of_agents_is_no_slip(project, cli):
    lay_out(project, "agents-list-as-typo")
    assert [each["rule"] for each in findings(cli)] == ["unknown-key"]


def test_a_link_that_breaks_only_through_a_symlink(project, cli):
    lay_out(project, "link-through-symlink")
    [found] = findings(cli)
    assert found["severity"] == "warning" and "symbolic link" in found["message"] and "remove" not in found["help"]


def test_a_patch_through_a_symlink_applies(project, cli, tmp_path):
    lay_out(project, "fix-diff-through-symlink")
    commit(project)
    (tmp_path / "patch").write_text(cli("lint", "--diff").out)
    git(project, "apply", str(tmp_path / "patch"))
    assert git(project, "status", "--short") == "M commands/log.md"


def test_a_dangling_link_is_to_be_repointed(project, cli):
    lay_out(project, "dangling-link-help")
    [found] = findings(cli)
    assert found["severity"] == "error" and "Point the link" in found["help"]


def test_one_house_key_can_be_allowed(project, cli):
    lay_out(project, "house-key")
    assert len(findings(cli)) == 2
    write(project, {"gatewright.yaml": "lint:\n  allowed-keys: [origin]\n"})
    assert ["`flavour`" in each["message"] for each in findings(cli)] == [True]
