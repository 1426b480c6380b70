"""Asking a runner for its report changes nothing else, and reaches it wherever it is started."""

import json
import os
import shutil

import pytest

from gatewright.runners import run_tests
from gatewright.running import run_command
from support.files import snapshot, write
from support.runner_projects import NODE_MODULES, PROJECTS

external = pytest.mark.external
PYTEST, UNITTEST, NODE, JEST, VITEST, MOCHA, GO, CARGO = PROJECTS.values()


def outcomes(command, folder, **options):
    run = run_tests(command, folder, 120, **options)
    assert run.results is not None, run.output
    return {result.name: result.outcome for result in run.results}


def test_a_command_that_is_no_runner_has_no_report(project):
    run = run_tests("python3 -c 'import unittest, pytest; print(\"ok 1 of 2\")'", project, 60)
    assert (run.status, run.output, run.results, run.ran_no_test) == (0, "ok 1 of 2\n", None, False)
    assert not snapshot(project)


def test_several_runs_give_one_list_with_unique_names(project):
    UNITTEST.write(project / "app", fixed=True, tests=["flaky"])
    found = outcomes("cd app; python3 -m unittest || python3 -m unittest >/dev/null 2>&1; pytest", project)
    assert found == {
        "app/tests.test_calc.T.test_flaky": "failed",
        "app/tests.test_calc.T.test_flaky #2": "passed",
        "app/tests/test_calc.py::T::test_flaky": "failed",
    }


def test_a_name_holds_no_path_of_the_machine(project):
    marker = "@pytest.mark.parametrize('path', [__file__], ids=[__file__])"  # pytest would not use a long value
    write(project, {"test_a.py": f"import pytest\n{marker}\ndef test(path): pass"})
    assert outcomes("pytest", project) == {"test_a.py::test[test_a.py]": "passed"}


@pytest.mark.parametrize("command", ["pytest test_outer.py", "python3 -m unittest test_outer"])
def test_a_test_sees_its_own_environment_and_adds_no_results(project, monkeypatch, command):
    UNITTEST.write(project, fixed=False, tests=["sound"])
    outer = """\
import os, subprocess, unittest
import sitecustomize
class Outer(unittest.TestCase):
    def test(self):
        assert sitecustomize.IS_OWN and os.environ["PYTHONPATH"] == "own" and "NODE_OPTIONS" not in os.environ
        assert subprocess.run(["python3", "-m", "unittest", "tests.test_calc"]).returncode == 1
        assert not unittest.main("tests.test_calc", argv=["inner"], exit=False).result.wasSuccessful()
"""
    write(project, {"test_outer.py": outer, "own/sitecustomize.py": "IS_OWN = True"})
    monkeypatch.setenv("PYTHONPATH", "own")
    assert list(outcomes(command, project).values()) == ["passed"]


def test_a_test_that_ends_the_process_has_not_passed(project):
    run = run_tests("pytest", write(project, {"test_a.py": "import os\ndef test(): os._exit(0)"}), 60)
    assert run.status == 0 and run.ran_no_test


def test_pythonpath_may_be_set_anew(project):
    PYTEST.write(project, fixed=True, tests=["skipped"])
    write(project, {"Makefile": "test:\n\tPYTHONPATH=. pytest\n"})
    assert run_tests("cd . && A=1 PYTHONPATH=. pytest -qq", project, 60).ran_no_test
    behind_make = run_tests("make test", project, 60)
    assert (behind_make.status, behind_make.results) == (0, None)
    for text in ("echo 'a; PYTHONPATH=x'", "echo PYTHONPATH=x", "cat <<END\nPYTHONPATH=x\nEND"):
        assert run_tests(text, project, 60).output == run_command(text, project, 60).output


def test_pytest_keeps_its_own_report_and_its_workers(project):
    PYTEST.write(project, fixed=False, tests=["sound", "undefined"])
    found = outcomes("pytest -p xdist -n 1 --junitxml=own.xml | tail -1", project)
    assert found == {PYTEST.name_of("sound"): "failed", PYTEST.name_of("undefined"): "errored"}
    assert "test_sound" in (project / "own.xml").read_text()


@pytest.mark.parametrize("command", ["pytest", "python3 -m unittest"])
def test_the_parts_of_a_python_test_make_one_result(project, command):
    tests = """\
import unittest
class T(unittest.TestCase):
    def test_a_subtest_fails(self):
        for n in (1, 2):
            with self.subTest(n): self.assertEqual(n, 2)
    def test_b_cleanup_fails(self): self.addCleanup(lambda: 1 / 0)
    @unittest.expectedFailure
    def test_c_known_to_fail(self): self.fail()
"""
    found = outcomes(command, write(project, {"test_a.py": tests}))
    assert list(found.values()) == ["failed", "errored", "skipped"]


@pytest.mark.parametrize("name", ["pytest", *(pytest.param(name, marks=external) for name in list(PROJECTS)[1:])])
def test_a_file_that_cannot_be_loaded_is_no_test(project, name):
    runner = PROJECTS[name]
    run = run_tests(runner.runner, runner.write(project, fixed=True, tests=["unloadable"]), 120)
    assert run.status and run.load_failure and not run.results


@external
@pytest.mark.parametrize(
    ("runner", "options", "files"),
    [
        (NODE, "--test-reporter=junit --test-reporter-destination=own.txt", {}),
        (JEST, "", {"jest.config.js": "module.exports = { reporters: ['./own.js'] };"}),
        (VITEST, "", {"vitest.config.js": "export default { test: { reporters: ['junit'], outputFile: 'own.txt' } };"}),
        (MOCHA, "--reporter xunit --reporter-option output=own.txt", {}),
    ],
    ids=["node", "jest", "vitest", "mocha"],
)
def test_a_project_keeps_its_reporter_and_its_node_options(project, runner, options, files):
    runner.write(project, fixed=True, tests=["sound"])
    nested = """
    it("nested", () => {
      if (process.env.NODE_OPTIONS !== "--no-warnings") throw new Error(process.env.NODE_OPTIONS);
      childProcess.execSync("node --test inner.cjs", { stdio: "inherit" });
    });"""
    imports = 'const childProcess = require("node:child_process");'
    if runner is VITEST:
        imports = 'import childProcess from "node:child_process";'
    package = json.loads(runner.other_files["package.json"])
    package["scripts"]["test"] = f"NODE_OPTIONS=--no-warnings {runner.runner} {options}"
    own = "module.exports = class { onRunComplete(_, all) { fs.writeFileSync('own.txt', JSON.stringify(all)); } };"
    files = files | {
        runner.test_path: imports + (project / runner.test_path).read_text() + nested,
        "inner.cjs": "require('node:test')('inner', () => {});",
        "own.js": f"const fs = require('fs'); {own}",
        "package.json": json.dumps(package),
    }
    assert outcomes("npm test", write(project, files)) == {
        runner.name_of("sound"): "passed",
        runner.name_of("nested"): "passed",
    }
    assert "sound" in (project / "own.txt").read_text()


@external
def test_pnpm_reports_each_package(project):
    write(project, {"package.json": "{}", "pnpm-workspace.yaml": "packages: [a, b]\nverifyDepsBeforeRun: false\n"})
    for name in "ab":
        NODE.write(project / name, fixed=True, tests=["empty"])
        write(project, {f"{name}/package.json": json.dumps({"name": name, "scripts": {"test": "node --test"}})})
    write(project / "b", NODE.source(NODE.undefined_name))
    run = run_tests(f"{NODE_MODULES}/.bin/pnpm -r --no-bail test", project, 120)
    assert {result.name: bool(result.load_failure) for result in run.results} == {
        f"a/{NODE.name_of('empty')}": False,
        f"b/{NODE.name_of('empty')}": True,
    }


@external
@pytest.mark.parametrize("node", ["node", shutil.which("node")], ids=["24", "the machine's"])
@pytest.mark.parametrize("command", ["{} --test", "{} a.test.js", "env -i {} --test --test-reporter=tap"])
def test_node_names_a_test_with_its_suites(project, node, command):
    tests = """\
const { describe, it } = require("node:test");
describe("outer", () => describe("inner", () => {
  it("a", () => {});
  it("b", () => require("node:assert").ok(false, "wrong"));
  it("c", () => limit);
  it.todo("d");
}));
"""
    write(project, {"a.test.js": tests, "empty.test.js": ""})
    found = outcomes(command.format(shutil.which(node)), project)
    assert {name.removeprefix("a.test.js::"): outcome for name, outcome in found.items()} == {
        "outer::inner::a": "passed",
        "outer::inner::b": "failed",
        "outer::inner::c": "errored",
        "outer::inner::d": "skipped",
    }


@external
def test_a_node_that_may_not_read_the_hook_is_not_asked(project):
    run = run_tests("node --permission -e 'console.log(1)'", project, 60)
    assert (run.status, run.output, run.results) == (0, "1\n", None)


@external
def test_a_test_whose_subtests_did_not_run_has_not_passed(project):
    go_test = 'func TestA(t *testing.T) { t.Run("a", func(t *testing.T) { t.Skip() }) }'
    node_test = 'require("node:test")("a", (t) => t.test("b", { skip: true }, () => {}));'
    write(GO.write(project, fixed=True), {GO.test_path: GO.test_header + go_test, "a.test.js": node_test})
    for command in ("go test", "go test -run TestA/absent", "node --test"):
        assert set(outcomes(command, project).values()) == {"skipped"}


@external
def test_go_is_not_cached_and_keeps_its_other_commands(project, home):
    GO.write(project, fixed=True, tests=["once"])
    write(project, {"cmd/main.go": 'package main\nfunc main() { print("hello") }'})
    assert run_command("go test ./...", project, 120).status == 0
    run = run_tests("go run ./cmd && go test $(go list ./...) | tail -5", project, 120)
    assert run.names("failed") == {"Test_once"} and run.output.startswith("hello") and "=== RUN" not in run.output
    write(home, {".config/go/env": "GOFLAGS=-run=absent\n"})
    assert run_tests("go test .", project, 120).ran_no_test


@external
@pytest.mark.parametrize("command", ["go test ./...", "go test -json ./...", "GOFLAGS= go test -v ./..."])
def test_go_tells_subtests_panics_and_packages_that_do_not_compile(project, command):
    tests = """\
func TestParts(t *testing.T) {
	t.Run("a b", func(t *testing.T) { t.Parallel(); print("no line end") })
	t.Run("c", func(t *testing.T) { t.Parallel(); t.Error("wrong") })
}
func TestPanic(t *testing.T) { var m map[int]int; m[0] = 1 }
"""
    GO.write(project, fixed=True)
    write(project, {GO.test_path: GO.test_header + tests, "other/a.go": "package other\nvar A = limit"})
    run = run_tests(command, project, 120)
    assert {result.name: result.outcome for result in run.results} == {
        "TestParts": "failed",
        "TestParts/a_b": "passed",
        "TestParts/c": "failed",
        "TestPanic": "errored",
    }
    assert run.load_failure == "the code does not compile" and '{"' not in run.output


@external
def test_cargo_names_unit_tests_and_doctests(project):
    source = """\
/// ```
/// assert_eq!(calc::cap(10), 9);
/// ```
pub fn cap(n: usize) -> usize { n.min(9) }

#[cfg(test)]
mod tests {
    #[test] #[should_panic] fn panics() { print!("no line end"); panic!() }
    #[test] fn unwraps() { "x".parse::<u8>().unwrap(); }
}
"""
    write(project, {"Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\n', "src/lib.rs": source})
    expected = {
        "calc/src/lib.rs::tests::panics": "passed",
        "calc/src/lib.rs::tests::unwraps": "errored",
        "src/lib.rs - cap": "passed",
    }
    assert outcomes("cargo test -q --no-fail-fast 2>/dev/null | tail -1", project) == expected
    cargo = shutil.which("cargo")
    assert outcomes(f"{cargo} test --lib -- --nocapture --test-threads=1", project).keys() < expected.keys()
    assert run_tests(f"{cargo} test --lib -q", project, 120).results is None
    assert run_tests("cargo test --no-run", project, 120).results is None
    assert (
        run_tests(f'env -i PATH="$PATH" RUSTUP_HOME={os.getenv("RUSTUP_HOME", "")} cargo -V', project, 20).status == 0
    )
