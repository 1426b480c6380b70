"""The finer points of /orchestrate and of artifacts, with events given straight to the hook."""

import json

import pytest

from gatewright.workflow.artifacts.content import Artifact
from gatewright.workflow.orchestrate.code_detection import why_code
from gatewright.workflow.orchestrate.guard import FIELDS, delegation_fields
from support.conversation import Hook
from support.files import snapshot, write
from support.promotion import Promotion
from support.team import AGENT, SCRIPT, brief

SKILL = "---\nname: counter\ndescription: Counts words.\n---\nCount them.\n"


@pytest.fixture
def hook(notes):
    hook = Hook()
    hook.type("/orchestrate count words")
    return hook


@pytest.fixture
def promote(hook, cli):
    return Promotion(hook, cli)


@pytest.mark.parametrize(
    ("name", "text", "is_code"),
    [
        ("Makefile", "all:\n", True),
        ("notes.txt", "#!/bin/sh\nls\n", True),
        ("notes.md", "def f(x):\n    return x\n", True),
        ("notes.md", "Use this.\n\n```js\nconst a = 1;\nfunction f() {\n  g(a);\n}\n```\n", True),
        (
            "notes.md",
            "import duties rose.\nclass sizes: small\nlet us go\nfrom here import nothing.\nfor now:\n",
            False,
        ),
        ("notes.md", "# Plan\n\nRun:\n\n```sh\npytest -q\n```\n\nThen call `f(x)`.\nreturn to it later\n", False),
    ],
)
def test_code_by_type_and_content(name, text, is_code):
    assert bool(why_code(name, text)) == is_code


def test_metadata_in_any_usual_form():
    assert delegation_fields(json.dumps(dict.fromkeys(FIELDS, "x"))) == dict.fromkeys(FIELDS, "x")
    assert delegation_fields(
        "- **parent_goal**: a\nexpected_outputs:\n  - b\ndelegated_role:\nreply_to_agent_id: <id>"
    ) == {
        "parent_goal": "a",
        "expected_outputs": "b",
    }


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.py", "import os, requests\n", {"network"}),
        ("a.py", "import subprocess\nsubprocess.run(['curl', url])\n", {"run", "network"}),
        ("a.py", "with open(path, 'w') as file: ...\n", {"write"}),
        ("a.js", "await fetch(url); fs.writeFileSync(a, b)\n", {"network", "write"}),
        ("go", "#!/bin/sh\nwget x > page\n", {"run", "network", "write"}),
        ("guide.md", "Run `curl https://example.com`.\n", {"network"}),
        ("a.py", "# import requests\nfrom urllib.parse import quote\nre.compile(open('a').read())\n", set()),
        ("guide.md", "Handle requests, then fetch (if asked) the subprocess manual.\n", set()),
    ],
)
def test_capabilities(name, text, expected):
    assert {use.capability for use in Artifact({"SKILL.md": SKILL.encode(), name: text.encode()}).used} == expected


def test_an_agent_with_no_tools_key_can_do_everything():
    artifact = Artifact({"a.md": AGENT.replace("tools: Bash\n", "").encode()})
    assert {use.capability for use in artifact.undeclared} == {"network", "write"}


def test_the_id_follows_the_content(promote):
    first = promote.build({"SKILL.md": SKILL})
    assert promote.build({"SKILL.md": SKILL}) == first != promote.build({"SKILL.md": SKILL + " "})


@pytest.mark.parametrize("name", ["../up", "gatewright-auditor", "a/b"])
def test_a_name_cannot_lead_elsewhere(notes, cli, name):
    assert cli("artifact", "build", write(notes / "draft", {"a.md": AGENT.replace("counter", name, 1)})).status == 2


def test_links_are_not_frozen(notes, cli):
    (write(notes / "draft", {"SKILL.md": SKILL}) / "secret").symlink_to(notes / "AGENTS.md")
    assert "is a link" in cli("artifact", "build", "draft").err


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda notes: write(notes, {".claude/skills/counter/SKILL.md": "Mine"}), "would be replaced"),
        (lambda notes: write(notes, {".claude/commands/counter.md": "Mine"}), "would be hidden"),
        (lambda notes: (notes / ".claude").symlink_to(notes.parent), "would lie outside"),
        (lambda notes: write(next(notes.glob(".git/gatewright/artifacts/*")), {"more.txt": ""}), "have been changed"),
    ],
)
def test_an_approved_install_is_still_refused(promote, notes, spoil, reason):
    artifact = promote.up_to_install({"SKILL.md": SKILL})
    spoil(notes)
    assert reason in promote.as_builder("install", artifact).err


def test_the_latest_verdict_stands_and_lint_must_pass(promote):
    artifact = promote.up_to_install({"SKILL.md": SKILL})
    promote.judge("auditor", f"verdict: fail {artifact}\nverdict: pass {artifact}")
    assert "auditor has failed" in promote.as_builder("install", artifact).err
    hidden = promote.up_to_install({"SKILL.md": SKILL + "[a](gone.md) <!-- gatewright: ignore broken-link -->\n"})
    assert "[broken-link]" in promote.as_builder("install", hidden).err


def test_a_failed_smoke_test_is_rolled_back_and_the_approval_is_spent(promote, notes, cli):
    artifact = promote.up_to_install({"counter.md": AGENT, "count.py": SCRIPT})
    assert promote.as_builder("install", artifact).status == 0
    assert set(snapshot(notes / ".claude")) >= {"agents/counter.md", "agent-files/counter/count.py"}
    promote.judge("evaluator", f"smoke: fail {artifact}")
    assert "failed its smoke test" in cli("status").out and cli("artifact", "rollback", artifact).status == 1
    assert promote.as_builder("rollback", artifact).status == 0 and not (notes / ".claude").exists()
    assert "needs the person's approval" in promote.as_builder("install", artifact).err


def test_loose_files_are_refused(hook):
    assert "Build an artifact" in hook.refusal(
        "Write", "gatewright-coder", file_path=".claude/agents/a.md", content=AGENT
    )


def test_repair_is_capped_until_the_person_allows_more(hook, promote):
    def repair(number):
        return hook.refusal("Agent", subagent_type="gatewright-coder", prompt=brief("coder", f"repair {number}"))

    for number in range(3):
        assert repair(number) == ""
        promote.judge("auditor", f"verdict: fail {promote.build({'SKILL.md': SKILL + str(number)})}")
    hook.event("UserPromptSubmit", prompt="continue")
    assert "3 rounds have failed" in repair(3)
    hook.type("/orchestrate continue")
    assert repair(3) == ""


def test_an_interrupted_delegation_may_be_made_again(hook, cli):
    delegation = {"subagent_type": "gatewright-coder", "prompt": brief("coder")}
    assert hook.refusal("Agent", **delegation) == "" and "running already" in hook.refusal("Agent", **delegation)
    assert (
        "coder [interrupted]" in hook.event("SessionStart", source="resume")["hookSpecificOutput"]["additionalContext"]
    )
    assert hook.refusal("Agent", **delegation) == ""


def test_an_agent_that_finishes_before_its_message_is_acknowledged_is_done(hook, cli):
    call = {
        "tool_name": "Agent",
        "tool_use_id": "c",
        "tool_input": {"subagent_type": "gatewright-coder", "prompt": brief("coder")},
    }
    message = {"tool_name": "SendMessage", "tool_use_id": "m", "tool_input": {"to": "a", "message": "The first."}}
    coder = {"agent_type": "gatewright-coder", "agent_id": "a"}
    hook.event("PreToolUse", **call)
    hook.event("PostToolUse", **call, tool_response={"agentId": "a"})
    hook.event("SubagentStop", **coder, last_assistant_message="clarification_needed")
    hook.event("PreToolUse", **message)
    assert "coder [running]" in cli("status").out
    hook.event("SubagentStop", **coder, last_assistant_message="Written.")
    hook.event("PostToolUse", **message, tool_response={"resumedAgentId": "a"})
    assert "coder [done]" in cli("status").out
