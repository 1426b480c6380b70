"""Runners that are not in the table: through JUnit files, through TAP, or by their exit status alone."""

import pytest

from gatewright.runners import junit, run_tests
from support.files import write
from support.runner_projects import PROJECTS, verdicts, verify_task

PYTEST = PROJECTS["pytest"]
# With -E, Python loads no hook, so pytest stands for any runner that can only write a file.
UNASKED = "python3 -E -m pytest -qq --junitxml=out/report.xml -k test_"
PASSED = '<testsuite name="s"><testcase classname="A" name="a"/></testsuite>'


def read(project, text):
    write(project, {"new": text})
    return run_tests("cp new report.xml", project, 60, report_patterns=["*.xml"])


def test_junit_files_serve_for_proofs_and_tasks(project):
    write(PYTEST.write(project, fixed=True), {"gatewright.yaml": "project:\n  test-report: out/**/*.xml\n"})
    sound, skipped = verdicts(*[(UNASKED + test, PYTEST.diff(PYTEST.bug)) for test in ("sound", "skipped")])
    assert sound.holds and not sound.by_status_alone and "ran no test" in skipped.reason
    assert verify_task(UNASKED + "sound")[1] and not verify_task(UNASKED + "skipped")[1]


def test_only_a_file_that_this_run_wrote_counts(project):
    write(project, {"old.xml": PASSED.replace('"a"', '"old"')})
    assert read(project, PASSED).names("passed") == {"A::a"}
    assert read(project, PASSED).names("passed") == {"A::a"}
    assert run_tests("true", project, 60, report_patterns=["*.xml"]).results is None


def test_the_outcomes_in_a_junit_file(project):
    text = """<testsuites><testsuite name="outer"><testsuite name="inner">
    <testcase classname="A" name="a"><failure type="org.opentest4j.AssertionFailedError" message="9"/></testcase>
    <testcase classname="A" name="b"><failure type="java.lang.NullPointerException"/></testcase>
    <testcase classname="A" name="c"><error type="NameError" message="uninitialized constant Limit"/></testcase>
    <testcase classname="A" name="d"><skipped/></testcase>
    <testcase classname="A" name="e"><failure/></testcase>
    </testsuite></testsuite></testsuites>"""
    results = read(project, text).results
    assert [result.outcome for result in results] == ["failed", "errored", "errored", "skipped", "failed"]
    assert [result.name for result in results if result.load_failure] == ["A::c"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (PASSED[:-3], "unclosed token"),
        ("<html/>", "Invalid format"),
        (f'<!DOCTYPE testsuite [<!ENTITY a "b">]>{PASSED}', "declares an entity"),
        (PASSED + " " * 1000, "larger than"),
    ],
    ids=["cut short", "no report", "entity", "large"],
)
def test_a_file_that_cannot_be_read_shows_no_test(project, monkeypatch, text, reason):
    monkeypatch.setattr(junit, "_MAX_BYTES", 1000)
    run = read(project, text)
    assert run.ran_no_test and "report.xml cannot be read" in run.output and reason in run.output


def test_tap_on_the_console(project):
    write(project, {"tap": "1..4\nok 1 a\nnot ok 2 - b\n# got 10\nok 3 c # skip later\nnot ok 4 # TODO\n"})
    results = run_tests("cat tap", project, 60).results
    assert [(result.name, result.outcome) for result in results] == [
        ("a", "passed"),
        ("b", "failed"),
        ("c", "skipped"),
        ("test 4", "skipped"),
    ]
    assert "got 10" in results[1].message
    assert run_tests("echo '1..0 # SKIP no database'", project, 60).ran_no_test
    assert run_tests("echo 1..9", project, 60).results is None


def test_a_failure_beside_the_tests_proves_nothing(project):
    write(PYTEST.write(project, fixed=True), {"check.py": "import calc\nassert calc.cap(10) == 9\n"})
    [verdict] = verdicts((PYTEST.command("empty") + " && python3 check.py", PYTEST.diff(PYTEST.bug)))
    assert "no test that passed does" in verdict.reason


def test_a_status_that_hides_the_failures_ticks_nothing(project):
    write(PYTEST.write(project, fixed=False), {"Makefile": "test:\n\t-pytest -k sound\n"})
    assert "no test passed" in verify_task("make test")[2]
    assert verify_task("! pytest -k sound")[1] and not verify_task("! pytest -k absent")[1]


@pytest.mark.external
def test_without_a_report_the_status_decides_but_the_code_must_load(project, capsys):
    tests = """\
require "minitest/autorun"
require_relative "calc"
class CalcTest < Minitest::Test
  def test_sound = assert_raises(RangeError) { cap(10) }
  def test_empty = cap(1)
  def test_once = Dir.mkdir(ENV["RUN_COUNTER"])
end
"""
    fix = "def cap(n) = n > 9 ? raise(RangeError) : n"
    write(project, {"calc.rb": f"{fix}\n", "calc_test.rb": tests})
    cases = [
        ("sound", "def cap(n) = n", ""),
        ("empty", 'require "missing"', "cannot be imported"),
        ("empty", "raise 'at the top level'", "cannot be imported"),
        ("empty", "def cap(n) = limit", "not defined"),
        ("empty", "def cap(n", "does not parse"),
        ("once", "def cap(n) = n", "does not pass again"),
    ]
    found = verdicts(
        *[(f"ruby calc_test.rb -n test_{test}", f"--- calc.rb\n-{fix}\n+{line}") for test, line, _ in cases]
    )
    for verdict, (_, _, reason) in zip(found, cases, strict=True):
        assert verdict.holds == (not reason) and reason in verdict.reason
    assert found[0].by_status_alone and "judged by exit status alone" in capsys.readouterr().out
