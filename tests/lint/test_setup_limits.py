"""Set-up files of any shape get findings, never a traceback."""

import json

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from gatewright import api
from support.seeded import given

KEYS = ["hooks", "PreToolUse", "Stop", "matcher", "type", "command", "args", "if", "permissions", "allow", "deny"]
KEYS += [
    "defaultMode",
    "mcpServers",
    "url",
    "plugins",
    "name",
    "source",
    "owner",
    "skills",
    "outputStyle",
    "effortLevel",
]
WORDS = [
    "command",
    "",
    " ",
    "(",
    "Bash(",
    "./",
    "..",
    "a\0b",
    "\ud800",
    "mcp__",
    "$CLAUDE_PROJECT_DIR/a.sh",
    "http",
    "*",
]
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1.5, *WORDS]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=6,
)
FRAMES = {
    ".claude/settings.json": lambda v: {
        "permissions": {"deny": [v], "defaultMode": v},
        "hooks": {"PreToolUse": [v, {"matcher": v, "hooks": []}, {"hooks": [v, {"type": "command", "command": v}]}]},
    },
    ".claude/settings.local.json": lambda v: dict.fromkeys(KEYS, v),
    ".mcp.json": lambda v: {"mcpServers": {"a": v, "": {"command": v}, "c": {"command": "x", "args": [v]}}},
    "kit/.claude-plugin/plugin.json": lambda v: dict.fromkeys(KEYS, v),
    "kit/hooks/hooks.json": lambda v: {
        "hooks": {"Stop": [{"matcher": v, "hooks": [{"type": "command", "command": "a", "if": v}]}]}
    },
    ".claude-plugin/marketplace.json": lambda v: {
        "plugins": [v, {"name": "a", "source": v}, {"name": v, "source": "./kit"}]
    },
}


@pytest.mark.parametrize("path", FRAMES)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=80)
@given(VALUES)
def test_any_value_anywhere(project, path, value):
    report = api.lint(texts={path: json.dumps(FRAMES[path](value), indent=1)})
    assert all(finding.message and finding.help for finding in report.findings)
    assert json.loads(api.render(report, "json"))["summary"]["files"] == 1


@pytest.mark.parametrize(
    "text", ["[" * 100_000, '{"a":' * 500 + "1" + "}" * 500, "nan", '{"a": ' + "9" * 5000 + "}"], ids=len
)
def test_json_past_the_limits_is_refused(project, text):
    assert [finding.rule for finding in api.lint(texts={".mcp.json": text}).findings] == ["invalid-json"]
