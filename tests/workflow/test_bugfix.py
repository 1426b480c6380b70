"""/bugfix, in the real client and with events given straight to the hook."""

import re
import shutil
import subprocess
import sys

import pytest

from support.conversation import bash, denied, shown
from support.documents import change
from support.files import commit, git, write
from support.released import VERSION_2, Released
from support.sample_bug import COMMAND, DOCUMENT, ENDING, ERROR, FIX, REPORT, REPRODUCE, START, TEST, fix, reproduce


@pytest.fixture
def reproduced(hook, notes):
    reproduce(hook)
    fix(hook)
    return hook


def test_the_source_is_closed_until_the_reproduction_has_failed(talk, notes, cli):
    git(notes, "switch", "-c", "empty")
    run = talk.type(
        START,
        *[bash(FIX), talk.write("tests/test_empty.py", TEST), talk.write(DOCUMENT, REPORT), bash(FIX)],
        *[bash(REPRODUCE), bash(FIX), talk.write(DOCUMENT, REPORT + ERROR), bash(REPRODUCE), bash(FIX)],
        *[bash(REPRODUCE), talk.write(DOCUMENT, REPORT + ERROR + ENDING)],
    )
    assert denied(run) == [True, False, False, True, True, True, False, False, False, False, False]
    assert "failed before the fix, and passes now" in shown(run) and "`/bugfix approve` to go on" in shown(run)
    assert denied(talk.type("/bugfix approve", bash("git add -A && git commit -m Fix"))) == [False]
    outcome = cli("attest")
    assert outcome.status == 0 and "1 of 1 failed before the fix" in outcome.out, outcome


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("store.load(Path(file.name)), {}", "1, 2", ""),
        ("store.load(Path(file.name)), {}", "1, 1", "The test passes"),
        ("import store", "import missing", "cannot be imported"),
        ("store.load", "stroe.load", "not defined"),
        ("    def test", "    @unittest.skip('')\n    def test", "No test ran"),
    ],
)
def test_only_a_failing_assertion_reproduces(hook, notes, cli, old, new, reason):
    hook.type(START)
    write(notes, {DOCUMENT: REPORT, "tests/test_empty.py": TEST.replace(old, new)})
    assert hook.is_permitted("Bash", command=REPRODUCE) and reason in cli("bugfix", "reproduce").out
    hook.stop()
    assert bool(hook.refusal("Write", file_path="notes/store.py")) == bool(reason)


def test_a_command_that_only_fails_reproduces_nothing(hook, notes, cli):
    hook.type(START)
    write(notes, {DOCUMENT: REPORT.replace(COMMAND, "echo AssertionError; false")})
    assert not hook.is_permitted("Bash", command=REPRODUCE) and "no test file" in cli("bugfix", "reproduce").out


@pytest.mark.parametrize(
    ("path", "old", "new", "reason"),
    [
        ("tests/test_empty.py", "assertEqual(store", "assertEqual( store", "finished"),
        ("tests/test_empty.py", "test_empty(", "test_an_empty_file(", "finished"),
        ("tests/test_empty.py", "        with", "        return\n        with", "passes without the fix"),
        ("tests/test_empty.py", "    def test", "    @unittest.skip('')\n    def test", "was skipped"),
        (DOCUMENT, "test_empty`", "test_store`", "passes without the fix"),
        ("notes/store.py", ' or "{}"', "", "Nothing but tests has changed"),
        ("notes/store.py", ' or "{}"', ' or "[]"', "still fails"),
    ],
)
def test_the_test_as_it_stands_must_fail_without_the_fix_and_pass_with_it(reproduced, path, old, new, reason):
    change(path, old, new)
    assert reason in reproduced.type("/bugfix approve")


def test_a_test_that_needs_the_fix_to_load_shows_nothing(reproduced, notes):
    write(notes, {"notes/empty.py": "", "tests/test_empty.py": TEST.replace("import store", "import empty, store")})
    assert "only what the code had before" in reproduced.type("/bugfix approve")


def test_an_older_failure_does_not_vouch_for_a_test_that_always_passed(hook, notes):
    commit(write(notes, {"tests/test_empty.py": TEST}))
    hook.type(START)
    idle = "\n    def test_idle(self):\n        self.assertTrue(store)\n"
    write(notes, {DOCUMENT: REPORT + ERROR + ENDING, "tests/test_empty.py": TEST + idle})
    assert "has passed on its evidence" in hook.run(REPRODUCE)
    change("tests/test_empty.py", "def test_empty", "def no_longer_a_test")
    change("notes/store.py", "import json", "import json  # mended")
    assert "passes without the fix" in hook.type("/bugfix approve")


def test_a_test_that_a_setting_hides_shows_nothing(hook, notes):
    hook.type(START)
    idle = "\n    def test_idle(self):\n        self.assertTrue(store)\n"
    report = REPORT.replace(COMMAND, f"{sys.executable} -m pytest -q tests/test_empty.py")
    write(notes, {DOCUMENT: report + ERROR + ENDING, "tests/test_empty.py": TEST + idle})
    assert "has passed on its evidence" in hook.run(REPRODUCE)
    write(notes, {"pytest.ini": "[pytest]\naddopts = --deselect tests/test_empty.py::EmptyTest::test_empty\n"})
    assert "skipped, deselected or gone" in hook.type("/bugfix approve")


@pytest.mark.parametrize("outcomes", ["FF PFFPPP", "FF PFFFPF", "FF PFFFFP", "FF PPPPPP", "FP"])
def test_a_flaky_test_shows_nothing(hook, notes, tmp_path, outcomes):
    """Each run of the test takes the next letter, and passes on a P."""
    (tape := tmp_path / "tape").write_text(outcomes.replace(" ", ""))
    step = f"tape = Path({str(tape)!r}); left = tape.read_text(); tape.write_text(left[1:])\n            "
    flaky = TEST.replace("self.assertEqual(store.load(Path(file.name)), {})", step + 'self.assertEqual(left[0], "P")')
    hook.type(START)
    write(notes, {DOCUMENT: REPORT + ENDING, "tests/test_empty.py": flaky})
    is_reproduced = "has passed on its evidence" in hook.run(REPRODUCE)
    assert is_reproduced == outcomes.startswith("FF")
    if is_reproduced:
        change("notes/store.py", "import json", "import json  # mended")
        assert re.search("every time|passes without the fix", hook.type("/bugfix approve"))


@pytest.mark.parametrize("has_git", [True, False])
def test_the_code_from_before_has_the_persons_uncommitted_edits(hook, notes, cli, has_git):
    subprocess.run(["sh", "-c", FIX], check=True)
    commit(notes)
    change("notes/store.py", ' or "{}"', "")
    if not has_git:
        shutil.rmtree(notes / ".git")
    hook.type(START)
    write(notes, {DOCUMENT: REPORT + ERROR + ENDING, "tests/test_empty.py": TEST})
    assert "has passed on its evidence" in hook.run(REPRODUCE)
    change("notes/store.py", 'encoding="utf-8"))', 'encoding="utf-8") or "{ }")')
    assert "finished" in hook.type("/bugfix approve")


def test_a_runner_with_no_report_is_judged_by_its_status_and_says_so(hook, notes, cli):
    git(notes, "switch", "-c", "empty")
    hook.type(START)
    script = "python3 -c \"import pathlib, notes.store as s; s.load(pathlib.Path('/dev/null'))\"\n"
    write(notes, {DOCUMENT: REPORT.replace(COMMAND, "sh tests/empty.sh") + ERROR + ENDING, "tests/empty.sh": script})
    assert "has passed on its evidence" in hook.run(REPRODUCE) and hook.run(FIX) == ""
    assert cli("bugfix", "reproduce").status == 0 and "judged by exit status alone" in hook.stop()
    assert "finished" in hook.type("/bugfix approve") and "judged by exit status alone" in cli("attest").out


@pytest.mark.parametrize(
    ("name", "is_open"),
    [
        ("Pond.Tests/WaterShould.cs", True),
        ("Pond.Tests/Fixtures/pond.json", True),
        ("PondTests/Water.swift", True),
        ("samples/pond.csv", True),
        ("Pond/Water.cs", False),
        ("Contests/Water.cs", False),
        ("speed-test/main.go", False),
        ("spec/openapi.yaml", False),
    ],
)
def test_tests_and_their_fixtures_may_be_written_first(hook, notes, name, is_open):
    change("gatewright.yaml", "project:", 'project:\n  tests: "samples/*.csv"')
    hook.type(START)
    change("gatewright.yaml", "samples/*.csv", "**")
    assert (hook.refusal("Write", file_path=name) == "") == is_open


def test_a_rust_file_is_open_to_its_tests_alone(hook, notes):
    code = "pub fn two() -> u8 {\n    3\n}\n"
    tests = (
        '\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn two() {\n        assert!(super::two() == 2, "}");\n    }\n}\n'
    )
    commit(write(notes, {"src/lib.rs": code}))
    hook.type(START)
    assert hook.refusal("Write", file_path="src/lib.rs", content=code + tests) == ""
    assert "#[cfg(test)]" in hook.refusal("Write", file_path="src/lib.rs", content=code.replace("3", "2") + tests)
    assert hook.run(f"cat >> src/lib.rs <<'END'\n{tests}END") == "" and "Changed since" not in hook.stop()
    assert hook.refusal("Edit", file_path="src/lib.rs", old_string="== 2", new_string="< 3") == ""
    assert hook.refusal("Edit", file_path="src/lib.rs", old_string="    3", new_string="    2")
    assert "that call changed src/lib.rs" in hook.run(f"cat > src/lib.rs <<'END'\n{tests}END")


def test_a_run_that_the_last_release_began_needs_the_new_evidence(notes, hook, tmp_path):
    released = Released(tmp_path / "released", commit=VERSION_2)
    released.type(START)
    write(notes, {DOCUMENT: REPORT + ERROR + ENDING, "tests/test_empty.py": TEST})
    released.run("bugfix", "reproduce")
    assert "has passed on its evidence" in released.event("Stop")
    change("tests/test_empty.py", "tempfile.NamedTemporaryFile()", "tempfile.NamedTemporaryFile( )")
    assert "Nothing but tests" in hook.type("/bugfix approve")
    assert hook.run(FIX) == "" and "finished" in hook.type("/bugfix approve")


def test_a_corrected_test_is_tried_without_the_fix(reproduced, notes):
    change("tests/test_empty.py", "assertEqual", "assertDictEqual")
    reproduced.type("/bugfix back")
    git(notes, "switch", "-c", "work")
    assert "only the run's documents" in reproduced.run("git commit -am early")
    assert (
        "has passed on its evidence" in reproduced.run(REPRODUCE)
        and 'or "{}"' in (notes / "notes/store.py").read_text()
    )
    assert "finished" in reproduced.type("/bugfix approve")


def test_a_bug_that_no_test_can_show_is_overruled_once(hook, notes):
    hook.type(START)
    write(notes, {DOCUMENT: REPORT.replace(f"- TEST: `{COMMAND}`", "Only on a full disk.") + ENDING})
    hook.type("/bugfix approve anyway")
    assert hook.run(FIX) == "" and "you overruled that" in hook.stop() and "finished" in hook.type("/bugfix approve")
