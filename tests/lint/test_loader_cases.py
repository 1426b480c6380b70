"""The linter and `preview` against what four real clients were seen to do."""

import json

import pytest

from gatewright import api
from support.files import DATA
from support.loader_cases import lay_out

ALL = json.loads((DATA / "loader-cases.json").read_bytes())
SETTLED = [case for case in ALL if not case["debatable"]]
OTHERS = [(case, host) for case in SETTLED for host in ("codex", "gemini", "opencode") if case["observed"].get(host)]


@pytest.mark.parametrize("case", SETTLED, ids=lambda case: case["id"])
def test_claude_code(project, case):
    root = lay_out(case, project)
    report = api.lint()
    if case["claude_code_effect"] == "ok":
        assert report.errors == 0, report.findings
    else:
        lines = [finding.line for finding in report.findings if project / finding.path == root / case["file"]]
        assert lines and case["line"] in [*lines, None]


@pytest.mark.parametrize(("case", "host"), OTHERS, ids=lambda value: value if isinstance(value, str) else value["id"])
def test_other_host(project, case, host):
    lay_out(case, project)
    errors = {finding.rule for finding in api.lint(hosts=[host]).findings if finding.severity == "error"}
    assert bool(errors & {"host-drops-file", "file-unreadable"}) == (not case["observed"][host]["loaded"]) or (
        case["id"] == "utf16"  # Gemini CLI alone reads UTF-16; the linter refuses it by name
    )


@pytest.mark.parametrize("case", [case for case in ALL if case["id"] != "utf16"], ids=lambda case: case["id"])
def test_preview(project, case):
    root, seen = lay_out(case, project), case["observed"]["claude-code"]
    preview = api.preview(root / case["file"], *(seen.get("typed") or "").split()[1:])
    assert preview.loaded == seen["loaded"]
    if preview.loaded:
        assert preview.name == seen["name"]
        assert preview.description == seen["description"] or seen["description"] is None
        if seen.get("body") and not preview.shell:
            assert preview.body.replace(str(root), "<root>") == seen["body"]
