import os
import pwd
import random
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

import pytest

from gatewright.documents.proving import prove
from gatewright.documents.run import open_document
from gatewright.runners.load_failures import load_failure_in
from support.files import commit, git, snapshot, write

HOLDS, PASSES, NO_TEST, FAILS = "", "passes with the break", "ran no test", "fails without the break"
SHELL = {"app.sh": "echo 1\n"}
SHELL_TEST, SHELL_BREAK = '[ "$(bash app.sh)" = 1 ]', "--- app.sh\n-echo 1\n+echo 2"
PYTHON = {
    "src/calc/__init__.py": "LIMIT = 9\n\n\ndef cap(n):\n    return min(n, LIMIT)\n",
    "tests/test_calc.py": """\
import unittest
from calc import cap
class T(unittest.TestCase):
    def test_sound(self): self.assertEqual(cap(10), 9)
    @unittest.skip("later")
    def test_skipped(self): self.assertEqual(cap(10), 9)
    def test_empty(self): pass
    def test_wrong(self): self.assertEqual(cap(10), 10)
""",
    ".gitignore": ".venv\n",
}


@pytest.fixture(autouse=True)
def temporary(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


def report(*proofs):
    text = "".join(
        f"### {n}: Claim\n- TEST: `{test}`\n```diff\n{diff}\n```\n" for n, (test, diff, *_) in enumerate(proofs, 1)
    )
    Path("report.md").write_text(f"# Test report: Cap\n## Proofs\n{text}")
    return open_document("report.md")


def expect(*cases, seconds=60, deadline=None):
    """Each case is a command, a diff, and words of the reason."""
    said = []
    verdicts = prove(report(*cases), said.append, seconds, deadline=deadline)
    for verdict, (*_, words) in zip(verdicts, cases, strict=True):
        assert verdict.holds == (not words) and words in verdict.reason, "\n".join([verdict.proof.title, *said])
        assert tempfile.gettempdir() not in verdict.reason and os.getcwd() not in verdict.reason


def usual(run, change, wrong, unloadable):
    """The tests that every language's project has."""
    return [
        (run("sound"), change(unloadable), "proves nothing"),
        (run("sound"), change(wrong), HOLDS),
        (run("skipped"), change(wrong), NO_TEST),
        (run("empty"), change(wrong), PASSES),
        (run("wrong"), change(wrong), FAILS),
        (run("sound") + " | cat || true", change(wrong), PASSES),
        (run("sound") + " | cat", change(wrong), HOLDS),
    ]


def environment(folder, files):
    venv.create(folder, symlinks=True)
    write(next(folder.glob("lib/*/site-packages")), files)


def test_python_with_an_editable_install(project, temporary):
    def run(name):
        return f".venv/bin/python -m unittest tests.test_calc.T.test_{name}"

    def change(new):
        return f"--- src/calc/__init__.py\n-    return min(n, LIMIT)\n+    return {new}"

    commit(write(project, PYTHON))
    environment(project / ".venv", {"calc.pth": f"{project}/src\n"})
    expect(
        *usual(run, change, "max(n, LIMIT)", "min(n,"),
        (run("sound"), change("nothing"), "not defined"),
        (run("sound"), "--- src/calc/__init__.py\n-LIMIT = 9\n+LIMIT = 9 / 0", "cannot be imported"),
        (".venv/bin/python -c 'import calc'", "--- src/calc/__init__.py\n-LIMIT = 9\n+1 / 0", "cannot be imported"),
        (run("sound"), "--- tests/test_calc.py\n-import unittest\n+import unittest.mock", "belongs to the tests"),
    )
    assert git(project, "status", "--porcelain", "--ignored") == "?? report.md\n!! .venv/"
    assert not list(temporary.iterdir())


def test_a_finder_hook_outside_the_project_and_another_sitecustomize(project, tmp_path):
    finder = f"""\
import sys, importlib.util
MAPPING = {{"calc": "{project}/src/calc"}}
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py") if name in MAPPING else None
sys.meta_path.append(Finder)
"""
    files = {"__editable___calc_finder.py": finder, "calc.pth": "import __editable___calc_finder\n"}
    environment(tmp_path / "env", files | {"sitecustomize.py": "import sys\nsys.nine = 9\n"})
    write(project, PYTHON)
    test = f"{tmp_path}/env/bin/python -c 'import calc, sys; assert calc.cap(10) == sys.nine'"
    expect((test, "--- src/calc/__init__.py\n-LIMIT = 9\n+LIMIT = 8", HOLDS))


@pytest.mark.external
def test_node_with_a_workspace(project):
    def run(name):
        return f"node --test --test-name-pattern={name} test/cap.js"

    def change(new):
        return f"--- packages/cap/index.js\n-exports.cap = (n) => Math.min(n, 9);\n+exports.cap = {new};"

    tests = """\
const { test } = require("node:test"), { equal } = require("node:assert"), { cap } = require("@my/cap");
test("sound", () => equal(cap(require("ten")), 9));
test("skipped", { skip: true }, () => equal(cap(10), 9));
test("empty", () => {});
test("wrong", () => equal(cap(10), 10));
"""
    files = {"packages/cap/index.js": "exports.cap = (n) => Math.min(n, 9);\n", "test/cap.js": tests}
    write(project, files | {"node_modules/ten/index.js": "module.exports = 10;", ".gitignore": "node_modules\n"})
    (project / "node_modules/@my").mkdir()
    (project / "node_modules/@my/cap").symlink_to(project / "packages/cap")
    commit(project)
    expect(
        *usual(run, change, "(n) => n", "(n) => {"),
        (run("sound"), change("(n) => nothing"), "not defined"),
        (run("sound"), change("require('./absent')"), "cannot be imported"),
        (run("sound"), change("null.cap"), "cannot be imported"),
        (run("sound"), change("(n) => JSON.parse('{')"), HOLDS),
    )


@pytest.mark.external
def test_with_no_report_a_node_module_must_load_and_a_program_may_throw(project):
    write(project, {"nine.js": "exports.nine = 9;\n", "check.js": 'require("./nine.js");\n'})
    throwing = "--- nine.js\n-exports.nine = 9;\n+exports.nine = null.nine;"
    expect(("node check.js", throwing, "cannot be imported"), ("node nine.js", throwing, HOLDS))


@pytest.mark.external
def test_rust_with_a_sibling_and_its_own_build_results(project, monkeypatch):
    def run(name):
        return f"cargo test --offline --lib {name}"

    def change(new):
        return f"--- src/lib.rs\n-    n.min(nine::NINE)\n+    {new}"

    if not shutil.which("cargo"):
        pytest.skip("needs cargo")
    monkeypatch.setenv("RUSTUP_HOME", os.environ.get("RUSTUP_HOME", f"{pwd.getpwuid(os.getuid()).pw_dir}/.rustup"))
    code = """\
pub fn cap(n: u8) -> u8 {
    n.min(nine::NINE)
}
#[cfg(test)]
mod tests {
    #[test] fn sound() { assert_eq!(crate::cap(10), 9) }
    #[test] #[ignore] fn skipped() { assert_eq!(crate::cap(10), 9) }
    #[test] fn empty() {}
    #[test] fn wrong() { assert_eq!(crate::cap(10), 10) }
}
"""
    manifest = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\n'
    write(project.parent / "nine", {"Cargo.toml": manifest.format("nine"), "src/lib.rs": "pub const NINE: u8 = 9;"})
    files = {"Cargo.toml": manifest.format("cap") + 'nine.path = "../nine"\n', "src/lib.rs": code}
    commit(write(project, files | {".gitignore": "target\n"}))
    subprocess.run(run("sound").split(), check=True, capture_output=True)
    built = snapshot(project / "target/debug")
    inline = "--- src/lib.rs\n-    #[test] fn empty() {}\n+    #[test] fn empty() { panic!() }"
    expect((run("empty"), inline, "in the tests"), *usual(run, change, "n", '"nine"'))
    expect((run("sound"), change("n"), HOLDS))
    assert snapshot(project / "target/debug") == built


def test_what_shows_nothing_is_refused(project):
    write(project, SHELL | {"twice.sh": "a\na\n", "README.md": "Hello\n", "../other.sh": "echo 1\n"})
    (project / "link.sh").symlink_to(project.parent / "other.sh")
    expect(
        ("cd . && cat app.sh | grep -q 'echo 1'", SHELL_BREAK, "only reads the text"),
        ("""python3 -c "assert '1' in open('n.py').read()" """, "--- n.py\n-1\n+2", "only reads the text"),
        ("env LANG=C /usr/bin/grep -q 1 app.sh  # it prints 1", SHELL_BREAK, "only reads the text"),
        ("[[ $(cat app.sh) == *1 ]]", SHELL_BREAK, "only reads the text"),
        ("[[ $(bash app.sh) == 1 ]]", SHELL_BREAK, HOLDS),
        ("grep -q Hello README.md", "--- README.md\n-Hello\n+Bye", HOLDS),
        (SHELL_TEST, SHELL_BREAK.replace("app.sh", "../other.sh"), "outside"),
        (SHELL_TEST, SHELL_BREAK.replace("app.sh", "link.sh"), "outside"),
        (SHELL_TEST, SHELL_BREAK.replace("app.sh", str(project / "app.sh")), "absolute"),
        (SHELL_TEST, SHELL_BREAK.replace("app.sh", "absent.sh"), "not a file"),
        (SHELL_TEST, SHELL_BREAK.replace("2", "1"), "changes nothing"),
        (SHELL_TEST, SHELL_BREAK.replace("-echo 1", "-echo"), "are not in"),
        (SHELL_TEST, "--- twice.sh\n-a\n+b", "2 times"),
        (SHELL_TEST, SHELL_BREAK.replace("echo 2", "if"), "does not parse"),
        ("bash app.sh", SHELL_BREAK.replace("echo 2", "no-such-program"), "could not run"),
        ("no-such-program", SHELL_BREAK, "could not be run"),
        ("bash app.sh", SHELL_BREAK.replace("echo 2", "sleep 60"), "timed out"),
        seconds=2,
    )
    expect((SHELL_TEST, SHELL_BREAK, "ran out"), deadline=time.monotonic())


def test_a_break_may_not_overlap_itself_or_change_git(project):
    commit(write(project, SHELL))
    expect(
        (SHELL_TEST, f"{SHELL_BREAK}\n{SHELL_BREAK.replace('2', '3')}", "Two hunks"),
        (SHELL_TEST, "--- .git/HEAD\n-ref: refs/heads/main\n+ref: refs/heads/other", "outside"),
    )


def test_a_file_that_the_profile_calls_a_test_may_not_be_broken(project, monkeypatch):
    scripts = dict.fromkeys(("app/checks/app.sh", "app/src/checks/app.sh", "lib/checks/app.sh"), SHELL["app.sh"])
    commit(write(project, scripts | {"app/gatewright.yaml": "project:\n  tests: checks/**\n"}))
    monkeypatch.chdir(project / "app")

    def case(folder, words):
        return (
            SHELL_TEST.replace("app.sh", f"{folder}/app.sh"),
            SHELL_BREAK.replace("app.sh", f"{folder}/app.sh"),
            words,
        )

    expect(
        case("checks", "belongs to the tests"),
        case("app/checks", "belongs to the tests"),  # from the top of the repository
        case("src/checks", HOLDS),
        case("../lib/checks", HOLDS),
    )


def test_what_one_run_leaves_does_not_decide_the_next(project):
    write(project, SHELL | {"other.sh": "echo 1\n", "gone": ""})
    expect(
        ("mkdir made && rm gone && bash app.sh", SHELL_BREAK, PASSES),
        (SHELL_TEST, SHELL_BREAK, HOLDS),
        (SHELL_TEST, SHELL_BREAK.replace("app", "other"), PASSES),
    )


def test_the_copy_has_its_own_git_and_paths(project, monkeypatch):
    commit(write(project / "sub", {"x": "x"}))
    commit(write(project, {"app/gatewright.yaml": "{}", "app/app.sh": "echo 1\n", ".gitignore": ".env\n", ".env": ""}))
    monkeypatch.chdir(project / "app")
    monkeypatch.setenv("GIT_INDEX_FILE", str(project / ".git/index"))
    before = snapshot(project / ".git")
    uses_git = 'test -f ../.env && git -C ../sub diff --quiet HEAD && test -z "$(git remote)" && git add -A'
    expect(
        (f"{uses_git} && git commit --allow-empty -qm Test && {SHELL_TEST}", SHELL_BREAK, HOLDS),
        (f"cd {project}/app && {SHELL_TEST}", SHELL_BREAK.replace("app.sh", "app/app.sh"), HOLDS),
    )
    assert snapshot(project / ".git") == before


def test_a_source_keeps_its_bom_and_line_ends(project):
    write(project, {"n.py": "\ufeffN = 1\r\nassert b'\\r\\nas' in open('n.py', 'rb').read() and N == 1"})
    test = f"{sys.executable} n.py"
    expect((test, "--- n.py\n-N = 1\n+N = 2", HOLDS), (test, "--- n.py\n-N = 1\n+N = +1", PASSES))


@pytest.mark.parametrize(
    ("output", "is_sign"),
    [
        ("FAIL\texample.com/cap [build failed]", True),
        ("src/a.ts(3,1): error TS2304: Cannot find name 'x'.", True),
        ("Error: Transform failed with 1 error:", True),
        ("src/Cap.java:3: error: ';' expected", True),
        ("\x1b[01mcap.c:3:1:\x1b[m error: expected ';'", True),
        ("_____ ERROR collecting tests/test_a.py _____", True),
        ("SyntaxError: Unexpected end of JSON input\n    at JSON.parse (<anonymous>)", False),
        ("E   AssertionError: expected NameError: name 'x' is not defined", False),
        ("error: test failed, to rerun pass `--lib`", False),
    ],
)
def test_signs_that_the_code_never_ran(output, is_sign):
    assert bool(load_failure_in(output)) == is_sign
    assert not load_failure_in(output, unless_in=output)


def test_the_exit_status(project, cli):
    write(project, SHELL)
    report()
    assert cli("prove", "report.md").status == 2
    text = report((SHELL_TEST, SHELL_BREAK)).text + "### AC1: Docs\x1b[2J\n- UNPROVED: prose only\n"
    write(project, {"report.md": text})
    outcome = cli("prove", "report.md")
    assert outcome.status == 0 and "UNPROVED: prose only" in outcome.out and "\x1b" not in outcome.out
    write(project, {"report.md": text + "### 2: Forgotten\n"})
    assert cli("prove", "report.md").status == 1


def test_no_kill_leaves_a_break_or_loses_an_edit(project, temporary):
    commit(write(project, SHELL))
    report(*[(SHELL_TEST, SHELL_BREAK)] * 3)
    # Forking spares each run the start of Python, so the kills land in the work itself.
    driver = """\
import os, sys, time
from gatewright.documents.proving import prove
from gatewright.documents.run import open_document
document = open_document("report.md")
began = time.monotonic()
assert all(verdict.holds for verdict in prove(document, len, 60))
length = min(time.monotonic() - began, 0.3)
for number, share in enumerate(map(float, sys.argv[1:])):
    if not (child := os.fork()):
        prove(document, len, 60)
        os._exit(0)
    time.sleep(length * share / 2)
    with open("app.sh", "a") as file:
        file.write(f"# edit {number}\\n")
    time.sleep(length * share / 2)
    os.kill(child, 9)
    os.waitpid(child, 0)
    assert os.system("git add -A && git commit -qm Edit") == 0
"""
    seeded = random.Random(1)
    subprocess.run([sys.executable, "-c", driver, *(str(seeded.random()) for _ in range(100))], check=True)
    assert git(project, "show", "HEAD:app.sh").split("\n") == ["echo 1", *(f"# edit {n}" for n in range(100))]
    assert "echo 2" not in git(project, "log", "-p", "--", ".", ":!report.md")
    expect((SHELL_TEST, SHELL_BREAK, HOLDS))
    assert not list(temporary.glob("gatewright-prove-*/tree"))


def test_a_write_to_an_absolute_path_is_named(project, cli):
    write(project, SHELL | {".gitignore": "*.db\n", "dev.db": "", "save.sh": f"echo row >>'{project}/dev.db'\n"})
    report((SHELL_TEST, SHELL_BREAK))
    assert "changed" not in cli("prove", "report.md").out
    report((f"bash save.sh && {SHELL_TEST}", SHELL_BREAK))
    assert "changed while the tests ran in a copy:\n  dev.db\n" in cli("prove", "report.md").out


def test_a_proof_that_holds_takes_a_line_and_failures_come_last(project, cli):
    write(project, SHELL)
    noisy = f"seq 50; {SHELL_TEST}"
    report(("seq 30; false", SHELL_BREAK), (noisy, SHELL_BREAK), (noisy, SHELL_BREAK))
    lines = cli("prove", "report.md").out.splitlines()
    assert [line[:15] for line in lines[:2]] == ["holds: 2: Claim", "holds: 3: Claim"]
    assert lines[3:5] == ["does not hold: 1: Claim", "  $ seq 30; false"] and len(lines) == 27
    assert lines[-3:] == ["  | 30", "  TEST fails without the break. Make it pass first.", "2 of 3 proofs held."]
