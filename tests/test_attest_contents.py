"""`attest` names content as git does, and covers a run's own lines."""

import json
import os
import shutil
from pathlib import Path

import pytest

from support.conversation import Hook
from support.documents import change
from support.files import commit, git, write
from support.patch_runs import CONFIG, errors, make_project, run_patch

LINES = "".join(f"line {number}\n" for number in range(30))
EDITED = LINES.replace("line 20\n", "line twenty\n")
RECORD = "records/patch/first/record.json"
ALLOW_SUBMODULES = ("-c", "protocol.file.allow=always")


@pytest.fixture
def hook(project):
    make_project(project, {"src/a.txt": LINES})
    return Hook(project=project)


@pytest.fixture
def attest(project, cli, tmp_path, monkeypatch):
    def in_a_fresh_clone(prepare=lambda clone: None):
        shutil.rmtree(clone := tmp_path / "fresh", ignore_errors=True)
        git(tmp_path, "clone", "-q", "-b", "work", project, clone)
        prepare(clone)
        with monkeypatch.context() as patch:
            patch.chdir(clone)
            return errors(cli("attest", "--base", "origin/main", "--format", "json"))

    return in_a_fresh_clone


def on_main(project, edit):
    git(project, "switch", "-q", "main")
    edit()
    commit(project)
    git(project, "switch", "-q", "work")
    git(project, "merge", "-q", "--no-edit", "main")


@pytest.mark.parametrize(
    ("attributes", "content"),
    [
        ("filter=pointer", b"\0a large file"),
        ("ident", b"$Id$\n"),
        ("text working-tree-encoding=UTF-16LE eol=crlf", "text\r\n".encode("utf-16-le")),
        ("text eol=crlf", b"text\n"),
    ],
)
def test_a_file_that_git_converts_is_the_same_on_every_disk(hook, project, attest, attributes, content):
    git(project, "config", "filter.pointer.clean", "sha256sum")  # as LFS does, in a clone that has it
    on_main(project, lambda: write(project, {".gitattributes": f"*.dat {attributes}\n"}))
    run_patch(hook, project, "first", {"src/new.dat": content})
    assert attest() == set()
    commit(write(project, {"src/new.dat": content * 2}))
    assert attest() == {("src/new.dat", "work-changed")}


def test_a_file_that_the_run_untracks_and_ignores_is_gone_everywhere(hook, project, attest, cli):
    def untrack():
        git(project, "rm", "-q", "--cached", "src/a.txt")
        write(project, {".gitignore": "src/a.txt\n"})

    run_patch(hook, project, "first", untrack)
    assert attest() == set() and cli("attest").status == 0


@pytest.mark.parametrize("is_committed_first", [True, False])
def test_a_fix_inside_a_submodule(hook, project, attest, tmp_path, is_committed_first):
    commit(write(tmp_path / "library", {"lib.txt": LINES}))
    on_main(project, lambda: git(project, *ALLOW_SUBMODULES, "submodule", "add", tmp_path / "library", "src/library"))
    inner = project / "src/library"

    hook.type("/patch first")
    write(inner, {"lib.txt": EDITED})
    if is_committed_first:
        commit(inner)
    assert "is finished" in hook.type("/patch approve")
    if not is_committed_first:
        commit(inner)
    git(inner, "push", "-q", "origin", "HEAD:refs/heads/fix")
    commit(project)

    def check_out(clone):
        git(clone, *ALLOW_SUBMODULES, "submodule", "update", "--init")

    assert attest(check_out) == set()
    if is_committed_first:
        assert attest() == set()
    commit(write(inner, {"lib.txt": LINES + "more\n"}))
    commit(project)
    assert attest() == {("src/library", "work-changed")}


def test_an_approved_mode_cannot_be_undone(hook, project, attest):
    run_patch(hook, project, "first", lambda: os.chmod("src/a.txt", 0o755))
    on_main(project, lambda: change("src/a.txt", "line 3\n", "line three\n"))
    assert attest() == set()
    os.chmod("src/a.txt", 0o644)
    commit(project)
    assert attest() == {("src/a.txt", "work-changed")}


def test_the_second_of_two_runs_on_a_file_cannot_be_reverted(hook, project, attest):
    run_patch(hook, project, "first", {"src/a.txt": EDITED})
    run_patch(hook, project, "second", {"src/a.txt": EDITED.replace("twenty", "XX")})
    assert attest() == set()
    commit(write(project, {"src/a.txt": EDITED}))
    assert attest() == {("src/a.txt", "work-changed")}


def test_lines_from_before_the_run_need_a_run_of_their_own(hook, project, attest):
    commit(write(project, {"src/a.txt": "by hand\n" + LINES}))
    run_patch(hook, project, "first", {"src/a.txt": "by hand\n" + EDITED})
    assert attest() == {("src/a.txt", "run-required")}


def test_the_persons_uncommitted_lines_are_not_the_runs(hook, project, attest):
    write(project, {"src/a.txt": "by hand\n" + LINES})
    run_patch(hook, project, "first", {"src/a.txt": "by hand\n" + EDITED})
    assert attest() == {("src/a.txt", "run-required")}


def test_upstream_may_change_or_rename_the_same_file_and_attest_says_so(hook, project, attest, cli):
    run_patch(hook, project, "first", {"src/a.txt": EDITED})
    assert "Base:" not in cli("attest").out
    on_main(project, lambda: change("src/a.txt", "line 18\n", "line eighteen\n"))
    assert attest() == set() and "has moved since the evidence was gathered, and changed src/a.txt" in cli("attest").out
    on_main(project, lambda: git(project, "mv", "src/a.txt", "src/b.txt"))
    assert attest() == set()
    change("src/b.txt", "line twenty", "line  twenty")
    commit(project)
    assert attest() == {("src/b.txt", "work-changed")}


@pytest.mark.parametrize(
    ("key", "expected"),
    [("patch or feature", set()), ("feature OR patch", set()), ("feature or bugfix", {("src/a.txt", "run-required")})],
)
def test_a_requirement_may_name_several_workflows(hook, project, attest, key, expected):
    on_main(project, lambda: write(project, {"gatewright.yaml": CONFIG.replace("{patch:", f"{{{key}:")}))
    run_patch(hook, project, "first", {"src/a.txt": EDITED})
    assert attest() == expected


@pytest.mark.parametrize(("key", "said"), [("feature or bugfx", "`bugfix`"), ("'feature, bugfix'", "with `or`")])
def test_a_mistyped_requirement_is_named(hook, project, cli, key, said):
    write(project, {"gatewright.yaml": CONFIG.replace("{patch:", f"{{{key}:")})
    outcome = cli("attest")
    assert outcome.status == 2 and said in outcome.err


def test_a_large_record_is_read_and_so_is_one_outside_a_sparse_checkout(hook, project, attest):
    run_patch(hook, project, "first", {"src/a.txt": EDITED})
    Path(RECORD).write_text(json.dumps(json.loads(Path(RECORD).read_text())) + " " * 3_000_000)
    commit(project)
    assert attest() == set() and attest(lambda clone: git(clone, "sparse-checkout", "set", "elsewhere")) == set()
    commit(write(project, {"src/a.txt": LINES + "more\n"}))
    assert attest(lambda clone: git(clone, "sparse-checkout", "set", "elsewhere")) == {("src/a.txt", "work-changed")}


@pytest.mark.parametrize("path", [RECORD, "specs/bugs/crash/record.json"])
def test_an_empty_record_fails(hook, project, attest, path):
    commit(write(project, {path: "", "data/record.json": "", "data/more/record.json": '{"theirs": 1}'}))
    assert attest() == {(path, "record-unreadable")}
