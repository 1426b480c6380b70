"""The language server, through pytest-lsp's client."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import coverage
import pytest
import pytest_lsp
from lsprotocol import types as lsp

from support.files import write
from support.linting import SKILL, skill

AGENT = ".claude/agents/checker.md"
CHECKER = "---\nname: checker\ndescription: Checks a patch.\n---\nCheck.\n"
GUIDE = SKILL.replace("SKILL.md", "guide.md")
ROOT = Path(__file__).parents[2]
# The server is a process of its own, which `--cov` would not see.
MEASURED = ["-m", "coverage", "run", "-p", "--branch", f"--source={ROOT}/validator", f"--data-file={ROOT}/.coverage"]
MEASURED *= bool(coverage.Coverage.current())

pytestmark = pytest.mark.asyncio


class Editor:
    def __init__(self, client, root):
        self.client, self.root, self.texts, self.version = client, root, {}, 0

    def named(self, path):
        return lsp.TextDocumentIdentifier((self.root / path).as_uri())

    def type(self, path, text):
        uri, self.version = self.named(path).uri, self.version + 1
        if path in self.texts:
            change = [lsp.TextDocumentContentChangeWholeDocument(text)]
            versioned = lsp.VersionedTextDocumentIdentifier(self.version, uri)
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(versioned, change))
        else:
            item = lsp.TextDocumentItem(uri, "markdown", self.version, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        self.texts[path] = text

    def at(self, path, marker):
        """Just after the marker's last occurrence."""
        lines = (self.texts[path].rpartition(marker)[0] + marker).split("\n")
        return self.named(path), lsp.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)

    async def diagnostics(self, path):
        await self.hover(path, "")  # answered only after the edits before it
        await asyncio.sleep(0)
        return list(self.client.diagnostics[self.named(path).uri])

    async def rules(self, path):
        return [each.code for each in await self.diagnostics(path)]

    async def hover(self, path, marker):
        return await self.client.text_document_hover_async(lsp.HoverParams(*self.at(path, marker or "\n")))

    async def completions(self, path, marker):
        return [
            each.label
            for each in await self.client.text_document_completion_async(lsp.CompletionParams(*self.at(path, marker)))
        ]

    async def jump(self, path, marker):
        found = await self.client.text_document_definition_async(lsp.DefinitionParams(*self.at(path, marker)))
        return found and (found.uri.removeprefix(self.root.as_uri() + "/"), found.range.start.line + 1)

    async def repairs(self, path):
        whole = lsp.Range(lsp.Position(0, 0), lsp.Position(99, 0))
        return await self.client.text_document_code_action_async(
            lsp.CodeActionParams(self.named(path), whole, lsp.CodeActionContext([]))
        )


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig([sys.executable, *MEASURED, "-m", "gatewright", "server"]))
async def client(lsp_client: pytest_lsp.LanguageClient, notes):
    write(notes, {SKILL: skill(), AGENT: CHECKER, GUIDE: "# Guide\n\n## Order\n"})
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    capabilities.workspace.did_change_watched_files = None
    await lsp_client.initialize_session(lsp.InitializeParams(capabilities, root_uri=notes.as_uri()))
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client, notes):
    return Editor(client, notes)


async def test_findings_follow_unsaved_text_across_files(editor):
    editor.type(SKILL, skill("\U0001f600 See [it](guide.md#order).", "description: A.\ncontext: fork\nagent: checker"))
    assert await editor.rules(SKILL) == []
    editor.type(AGENT, CHECKER)
    editor.type(AGENT, CHECKER.replace("name: checker", "name: renamed"))
    editor.type(GUIDE, "# Guide\n\n[a](gone.md)\n")
    agent, anchor = await editor.diagnostics(SKILL)
    assert (agent.code, anchor.code) == ("unknown-agent", "broken-anchor") and await editor.rules(GUIDE) == [
        "broken-link"
    ]
    assert (anchor.range.start, anchor.range.end) == (editor.at(SKILL, "](")[1], editor.at(SKILL, "#order")[1])
    editor.client.text_document_did_close(lsp.DidCloseTextDocumentParams(editor.named(AGENT)))
    assert await editor.rules(SKILL) == ["broken-anchor"]
    editor.type(".claude/settings.json", '{\n"verbose": "yes"}')
    editor.type("README.md", "See `gone.py:9` and [it](gone.md).\n")
    assert (await editor.rules(".claude/settings.json"), await editor.rules("README.md")) == (["settings-voided"], [])


async def test_only_safe_repairs_are_offered(editor):
    editor.type(SKILL, skill(header="description: Posts to #releases.\nallowed_tools: Bash").replace("\n", "\r\n"))
    assert await editor.rules(SKILL) == ["value-cut-by-comment", "misspelt-key"]
    [repair] = await editor.repairs(SKILL)
    [[edit]] = repair.edit.changes.values()
    assert (edit.new_text, edit.range.start, edit.range.end) == (
        '"Posts to #releases."',
        lsp.Position(2, 13),
        lsp.Position(2, 32),
    )


async def test_completion_hover_and_jumps(editor):
    editor.type(
        AGENT, "---\nname: checker\ndescription: A.\ntools: Read, Gr\nmodel: sonnet\nmaxT\n---\nRun /tidy now.\n"
    )
    offered = [await editor.completions(AGENT, marker) for marker in ("Gr", "model: ", "maxT", "Run /")]
    assert all(word in words for word, words in zip(["Grep", "haiku", "maxTurns", "tidy"], offered, strict=True))
    assert "Grep" not in offered[1] and await editor.completions(AGENT, "no") == []
    meanings = [(await editor.hover(AGENT, marker)).contents.value for marker in ("Rea", "sonn", "tool", "/ti")]
    assert all(meanings) and meanings[-1] == "Tidies the changelog."
    assert await editor.jump(AGENT, "/ti") == (SKILL, 1)
    editor.type(AGENT, "---\nname: checker\ndescription: A.\n---\nCheck.\n")
    editor.type(SKILL, skill("See [the order](guide.md#order), `${CLAUDE_SKILL_DIR}/guide.md` and `checker`."))
    jumps = [await editor.jump(SKILL, marker) for marker in ("the or", "}/gui", "`check", " an")]
    assert jumps == [(GUIDE, 3), (GUIDE, 1), (AGENT, 1), None]


async def test_a_plan_is_checked_against_unsaved_code(editor):
    editor.type("plans/a.md", "# Plan\n\nChange `notes/store.py:5`.\n")
    assert await editor.rules("plans/a.md") == [] and await editor.jump("plans/a.md", "sto") == ("notes/store.py", 5)
    editor.type("notes/store.py", "x = 1\n")
    assert await editor.rules("plans/a.md") == ["cited-lines-missing"]


async def test_a_bad_configuration_is_named(editor):
    write(editor.root, {"gatewright.yaml": "lnit: {}\n"})
    editor.type(SKILL, skill())
    assert ["gatewright.yaml:1" in each.message for each in await editor.diagnostics(SKILL)] == [True]
    assert await editor.completions(SKILL, "desc") == []


async def test_only_the_protocols_line_ends_count_in_either_direction(editor):
    def change(line, start, end, text):
        return lsp.TextDocumentContentChangePartial(lsp.Range(lsp.Position(line, start), lsp.Position(line, end)), text)

    editor.type(
        SKILL, "\ufeff" + skill("a\v\f\x1c\x1d\x1e\x85\u2028\u2029b\rc\r\n\U0001f600\u2028 [it](guide.md)\r\nEnd")
    )
    versioned = lsp.VersionedTextDocumentIdentifier(9, editor.named(SKILL).uri)
    changes = [change(6, 9, 10, "G"), change(6, 99, 99, "!")]
    editor.client.text_document_did_change(lsp.DidChangeTextDocumentParams(versioned, changes))
    line = lsp.Range(lsp.Position(6, 0), lsp.Position(6, 0))
    [repair] = await editor.client.text_document_code_action_async(
        lsp.CodeActionParams(editor.named(SKILL), line, lsp.CodeActionContext([]))
    )
    [[edit]] = repair.edit.changes.values()
    assert (edit.new_text, edit.range) == ("guide.md", lsp.Range(lsp.Position(6, 9), lsp.Position(6, 17)))


@pytest.mark.parametrize(("methods", "status"), [(["shutdown", "exit"], 0), (["exit"], 1)])
async def test_the_server_leaves_quietly(methods, status):
    messages = [{"id": 1, "method": "initialize", "params": {"capabilities": {}}}]
    messages += [{"method": method} | ({"id": 2} if method == "shutdown" else {}) for method in methods]
    bodies = [json.dumps({"jsonrpc": "2.0"} | message) for message in messages]
    sent = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies).encode()
    done = subprocess.run([sys.executable, "-m", "gatewright", "server"], input=sent, capture_output=True)
    assert (done.returncode, done.stderr) == (status, b"")
