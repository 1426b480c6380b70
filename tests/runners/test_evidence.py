"""True evidence is accepted, and each kind of false evidence is refused, on every real runner."""

import pytest

from gatewright.runners import run_tests
from support.files import write
from support.runner_projects import EVERY_PROJECT, every_project, verdicts, verify_task

on_every_runner = pytest.mark.parametrize("runner", EVERY_PROJECT)


@on_every_runner
def test_each_test_is_known_by_its_name(project, runner):
    tests = ["sound", "skipped", "passing"]
    if runner.name not in ("go", "cargo"):
        tests.append("undefined")
    run = run_tests(runner.runner, runner.write(project, fixed=False, tests=tests), 120)
    outcomes = {"sound": "failed", "skipped": "skipped", "passing": "passed", "undefined": "errored"}
    results = {result.name: result for result in run.results}
    assert {name: result.outcome for name, result in results.items()} == {
        runner.name_of(test): outcomes[test] for test in tests
    }
    assert run.status and not run.load_failure
    assert [name for name in results if results[name].load_failure] == [runner.name_of(test) for test in tests[3:]]
    assert "10" in results[runner.name_of("sound")].message or runner.name == "cargo"


@pytest.mark.parametrize("runner", every_project(slow=("vitest", "mocha")))
def test_only_a_true_proof_holds(project, runner):
    runner.write(project, fixed=True)
    bug = runner.diff(runner.bug)
    cases = [
        (runner.command("sound", wrapped=True), bug, ""),
        (runner.command("empty"), bug, "passes with the break"),
        (runner.command("empty"), runner.diff(runner.undefined_name), "proves nothing"),
        (runner.command("empty"), runner.diff(runner.load_error), "proves nothing"),
        (runner.command("skipped"), bug, "ran no test"),
        (runner.command("once"), bug, "does not pass again"),
    ]
    found = verdicts(*[(command, diff) for command, diff, _ in cases])
    for verdict, (_, _, reason) in zip(found, cases, strict=True):
        assert verdict.holds == (not reason) and reason in verdict.reason
        assert not verdict.by_status_alone


@on_every_runner
def test_only_a_test_that_passed_ticks_a_task(project, runner):
    runner.write(project, fixed=True)
    assert verify_task(runner.command("sound"))[:2] == (True, True)
    assert verify_task(runner.command("skipped", wrapped=True))[:2] == (False, False)
    is_content, is_ticked, said = verify_task(runner.command("absent"))
    assert not is_content and not is_ticked and "ran no test" in said


@on_every_runner
def test_before_the_work_only_a_test_that_ran_fails_as_it_should(project, runner):
    runner.write(project, fixed=False, tests=())
    is_content, _, said = verify_task(runner.command("sound"), before=True)
    assert is_content and "does not exist yet" in said and "as it should" not in said
    write(project, runner.test_file("sound"))
    is_content, _, said = verify_task(runner.command("sound"), before=True)
    assert is_content and "fails, as it should" in said and "does not exist yet" not in said
