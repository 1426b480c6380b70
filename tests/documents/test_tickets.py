"""`gatewright tickets`, with the real gh and a mock of GitHub on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from support.documents import TASKS, change
from support.files import git
from support.released import Released

PARTS = ("Outcome", "Context", "Constraints", "Acceptance criteria", "Out of scope")


class GitHub(BaseHTTPRequestHandler):
    """Lists one issue to a page. `failures` maps an issue's number to "before" or "after" it is stored."""

    def do_GET(self):
        issues, page = self.server.issues, int(parse_qs(urlsplit(self.path).query).get("page", ["1"])[0])
        more = (
            {"Link": f'<{self.path.partition("&page")[0]}&page={page + 1}>; rel="next"'} if page < len(issues) else {}
        )
        self.reply(200, issues[page - 1 : page], more)

    def do_POST(self):
        assert urlsplit(self.path).path == "/repos/team/notes/issues"
        issue = json.loads(b"".join(self.chunks())) | {"number": len(self.server.issues) + 1}
        failure = self.server.failures.pop(issue["number"], None)
        if failure != "before":
            self.server.issues.append(issue)
        self.reply(*((502, {"message": "Bad gateway"}) if failure else (201, issue)))

    def chunks(self):
        while size := int(self.rfile.readline(), 16):
            yield self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()

    def reply(self, status, value, headers=None):
        body = json.dumps(value).encode()
        self.send_response(status)
        for name, text in {"Content-Type": "application/json", "Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, text)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def github(notes, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), GitHub)
    server.issues, server.failures = [{"number": 1, "title": "Unrelated", "body": None}], {}
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    # gh speaks plain HTTP to this one host name, and the proxy settings send all of it to the mock.
    address = f"http://127.0.0.1:{server.server_port}"
    settings = {"GH_HOST": "github.localhost", "GH_TOKEN": "dummy", "GH_NO_UPDATE_NOTIFIER": "1", "DO_NOT_TRACK": "1"}
    for name, value in (
        settings | {"HTTP_PROXY": address, "HTTPS_PROXY": address, "NO_PROXY": "", "no_proxy": ""}
    ).items():
        monkeypatch.setenv(name, value)
    git(notes, "remote", "add", "origin", "http://github.localhost/team/notes.git")
    yield server
    server.shutdown()
    server.server_close()


def test_the_default_is_a_preview_that_needs_no_gh(notes, cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    change(TASKS, "## Save", "# Export\n\nEvery file is UTF-8.\n\n## Save")
    outcome = cli("tickets", TASKS)
    assert outcome.status == 0 and "preview of 2 issues" in outcome.out
    assert outcome.out.count("Every file is UTF-8.") == 2
    assert "gh" in cli("tickets", TASKS, "--create").err


def test_a_list_with_errors_makes_nothing(notes, cli, github):
    change(TASKS, "### Checks", "### Notes")
    assert cli("tickets", TASKS, "--create").status == 1 and len(github.issues) == 1


@pytest.mark.external
@pytest.mark.parametrize("failure", [None, "before", "after"])
def test_each_task_becomes_one_linked_issue(cli, github, failure):
    change(TASKS, "## Export only", "## --web $(touch ran) only")
    github.failures = {3: failure}
    outcome = cli("tickets", TASKS, "--create")
    assert outcome.status == (1 if failure else 0), outcome
    again = cli("tickets", TASKS, "--create", "--repo", "team/notes")
    assert again.status == 0, again
    _, first, second = github.issues
    assert second["title"].startswith("--web $(touch ran) only")
    assert second["body"].startswith(f"Depends on #2: {first['title']}\n\n### Summary")
    assert "### Out of scope" in first["body"]


@pytest.mark.external
def test_the_numbers_of_the_issues_are_noted_beside_the_task_list(cli, github):
    outcome = cli("tickets", TASKS, "--create", "--repo", "team/notes")
    note = Path(TASKS).with_suffix(".issues.json")
    assert list(json.loads(note.read_text())["issues"].values()) == ["#2", "#3"] and note.name in outcome.err


def task(title, subject="export", depends=""):
    """Tasks on different subjects share only the words of their form."""
    return (
        f"## {title}\n\n{depends and f'Depends on: {depends}'}\n\n### Summary\nNo {subject}1 yet. Add {subject}2.\n"
        + "".join(f"### {part}\n{subject}{number}\n" for number, part in enumerate(PARTS, 3))
        + "### Checks\n`pytest`\n"
    )


PLAN = task("Write the files") + task("Update the docs")


def file_plan(cli, name, text):
    """The numbers of the issues that were made."""
    Path(name).write_text(text, encoding="utf-8")
    outcome = cli("tickets", name, "--create")
    assert outcome.status == 0, outcome
    return [int(number) for number in re.findall(r"Created #(\d+)", outcome.out)]


@pytest.mark.external
@pytest.mark.parametrize(
    ("name", "text", "made"),
    [
        ("moved.md", PLAN.replace("export3", "export3 and more"), []),
        ("a.md", task("Update\u00a0the **Docs**.", "reworded") + task("Write the files"), []),
        ("a.md", task("Write each file") + task("Update the docs"), [4]),
        ("b.md", task("Search") + task("Update the docs"), [4, 5]),
        ("b.md", task("Update the docs", "search"), [4]),
        ("a.md", task("Search", "search") + task("Update the docs", "search"), [4, 5]),
    ],
    ids=["moved", "reworded", "retitled", "another plan", "another task", "another plan in the same file"],
)
def test_a_shared_title_is_one_issue_only_within_a_plan(cli, github, name, text, made):
    assert file_plan(cli, "a.md", PLAN) == [2, 3]
    assert file_plan(cli, name, text) == made
    assert file_plan(cli, name, text) == []


@pytest.mark.external
def test_symbols_tell_titles_apart(cli, github):
    assert file_plan(cli, "a.md", task("Support C++")) == [2]
    text = task("Support C#") + task("Support C++") + task("Ship", depends="Support C#")
    assert file_plan(cli, "a.md", text) == [3, 4]
    assert github.issues[-1]["body"].startswith("Depends on #3: Support C#\n\n### Summary")


@pytest.mark.external
def test_issues_of_the_released_version_are_recognised(cli, github, tmp_path):
    released, text = Released(tmp_path / "released"), task("Support C++") + task("Q&amp;A\u00a0page", "questions")
    assert released.run("tickets", "--create", stdin=text).count("Created") == 2
    github.issues[2] |= {"title": "Renamed by a person", "body": github.issues[2]["body"].replace("\n", "\r\n")}
    text = task("Support C#") + text.replace("questions", "reworded")
    assert file_plan(cli, "a.md", text) == [4] and github.issues[-1]["title"] == "Support C#"
    assert file_plan(cli, "b.md", task("Support C++", "other") + task("Ship")) == [5, 6]
    assert released.run("tickets", "--create", stdin=task("Ship")).startswith("Exists  #6")
