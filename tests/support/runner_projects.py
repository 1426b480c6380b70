"""A tiny project for each test runner. All have the same bug: `cap(10)` gives 10, and should give 9.

Each can be given these tests:

- sound: fails with the bug, and passes with the fix
- empty: calls the code, and asserts nothing
- skipped: the sound test, marked to be skipped
- passing: passes with the bug and with the fix
- undefined: uses a name that is not defined, which in Go and Rust stops all the tests from compiling
- unloadable: imports what does not exist, which stops all the tests of the file
- flaky: fails on its first run, passes on its second, and so on by turns, whatever the code does
- once: passes on its first run only, as a test does that leaves a fixed port in use

The last two count their runs in the file that RUN_COUNTER names, outside the project.
"""

import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from gatewright.documents.proving import prove
from gatewright.documents.run import open_document
from gatewright.documents.verify import verify
from support.files import REPOSITORY, write
from support.homes import REAL_HOME

TOOLS = REPOSITORY / ".tools"
NODE_MODULES = TOOLS / "runners-js/node_modules"
LOADABLE_TESTS = ("sound", "empty", "skipped", "passing", "flaky", "once")


@dataclass(frozen=True)
class RunnerProject:
    name: str
    other_files: dict[str, str]
    source_path: str
    source_text: str
    """With LINE where one of the next four stands."""
    bug: str
    fix: str
    undefined_name: str
    load_error: str
    test_path: str
    test_header: str
    tests: dict[str, str]
    runner: str
    """The command that runs every test."""
    selection: str
    """What follows it to select the test NAME."""
    result_name: str
    """What the report calls the test NAME."""

    @property
    def wrapper(self):
        return "npm" if "package.json" in self.other_files else "make"

    def source(self, line):
        return {self.source_path: self.source_text.replace("LINE", line)}

    def test_file(self, *tests):
        # An import has to come first.
        ordered = sorted(tests, key=lambda test: test != "unloadable")
        return {self.test_path: self.test_header + "".join(self.tests[test] + "\n" for test in ordered)}

    def write(self, root, *, fixed, tests=LOADABLE_TESTS):
        """With no tests there is no test file."""
        makefile = f"test:\n\t{self.runner} $(ARGS)\n"
        ignored = "node_modules\ntarget\n__pycache__\n.pytest_cache\n"
        write(root, {"Makefile": makefile, ".gitignore": ignored} | self.other_files)
        write(root, self.source(self.fix if fixed else self.bug))
        if tests:
            write(root, self.test_file(*tests))
        if self.name in ("jest", "vitest", "mocha"):
            # A folder of its own, so that no runner keeps its cache among the installed tools.
            (root / "node_modules/.bin").mkdir(parents=True, exist_ok=True)
            for name in (self.name, f".bin/{self.name}"):
                if not (root / "node_modules" / name).exists():
                    (root / "node_modules" / name).symlink_to((NODE_MODULES / name).resolve())
        return root

    def command(self, test, *, wrapped=False):
        """The command that runs one test, directly or behind `make` or `npm test`."""
        selection = self.selection.replace("NAME", test)
        if not wrapped:
            return f"{self.runner} {selection}"
        if self.wrapper == "npm":
            return f"npm test -- {selection}"
        return f"make test ARGS='{selection}'"

    def name_of(self, test):
        return self.result_name.replace("NAME", test)

    def diff(self, line):
        """The break of a proof that puts this line in place of the fix."""
        return f"--- {self.source_path}\n-{self.fix}\n+{line}"


_PYTHON_COUNT = """
def count():
    with open(os.environ["RUN_COUNTER"], "a") as file:
        file.write("x")
        return file.tell()

"""
_PYTHON_SOURCE = {
    "source_path": "calc.py",
    "source_text": "def cap(n):\nLINE\n",
    "bug": "    return min(n, 10)",
    "fix": "    return min(n, 9)",
    "undefined_name": "    return min(n, limit)",
    "load_error": "    from missing import limit; return limit",
    "test_path": "tests/test_calc.py",
}
_PYTEST = RunnerProject(
    name="pytest",
    other_files={"pytest.ini": "[pytest]\npythonpath = .\n"},
    **_PYTHON_SOURCE,
    test_header=f"import os\nimport pytest\nfrom calc import cap\n{_PYTHON_COUNT}",
    tests={
        "sound": "def test_sound(): assert cap(10) == 9",
        "empty": "def test_empty(): cap(10)",
        "skipped": "@pytest.mark.skip\ndef test_skipped(): assert cap(10) == 9",
        "passing": "def test_passing(): assert cap(1) == 1",
        "undefined": "def test_undefined(): assert cap(10) == limit",
        "unloadable": "import missing\ndef test_unloadable(): assert cap(10) == 9",
        "flaky": "def test_flaky(): assert count() % 2 == 0",
        "once": "def test_once(): assert count() == 1",
    },
    runner="pytest -qq",
    selection="-k test_NAME",
    result_name="tests/test_calc.py::test_NAME",
)
_UNITTEST = RunnerProject(
    name="unittest",
    other_files={"tests/__init__.py": ""},
    **_PYTHON_SOURCE,
    test_header=f"import os\nimport unittest\nfrom calc import cap\n{_PYTHON_COUNT}class T(unittest.TestCase):\n",
    tests={
        "sound": "    def test_sound(self): self.assertEqual(cap(10), 9)",
        "empty": "    def test_empty(self): cap(10)",
        "skipped": "    @unittest.skip('later')\n    def test_skipped(self): self.assertEqual(cap(10), 9)",
        "passing": "    def test_passing(self): self.assertEqual(cap(1), 1)",
        "undefined": "    def test_undefined(self): self.assertEqual(cap(10), limit)",
        "unloadable": "    import missing\n    def test_unloadable(self): self.assertEqual(cap(10), 9)",
        "flaky": "    def test_flaky(self): self.assertEqual(count() % 2, 0)",
        "once": "    def test_once(self): self.assertEqual(count(), 1)",
    },
    runner="python3 -m unittest",
    selection="tests.test_calc.T.test_NAME",
    result_name="tests.test_calc.T.test_NAME",
)


def _javascript(name, runner, selection, imports, equal, *, is_module=False):
    """`equal` is an assertion that {0} equals {1}."""
    if is_module:
        header = f'{imports}\nimport fs from "node:fs";\nimport {{ cap }} from "../calc.js";\n'
        export, missing = "export { cap };", 'import "./missing.js";'
    else:
        header = f'{imports}\nconst fs = require("node:fs");\nconst {{ cap }} = require("../calc.js");\n'
        export, missing = "module.exports = { cap };", 'require("./missing.js");'
    count = 'const count = () => (fs.appendFileSync(counter, "x"), fs.statSync(counter).size);'
    package = {"name": "calc", "type": "module" if is_module else "commonjs"}
    package["scripts"] = {"test": runner.removeprefix("node_modules/.bin/")}

    def test(title, body, function="it"):
        return f'{function}("{title}", () => {{ {body}; }});'

    return RunnerProject(
        name=name,
        other_files={"package.json": json.dumps(package)},
        source_path="calc.js",
        source_text=f"LINE\n{export}\n",
        bug="const cap = (n) => Math.min(n, 10);",
        fix="const cap = (n) => Math.min(n, 9);",
        undefined_name="const cap = (n) => Math.min(n, limit);",
        load_error=f"{missing} const cap = (n) => n;",
        test_path="test/calc.test.js",
        test_header=f"{header}const counter = process.env.RUN_COUNTER;\n{count}\n",
        tests={
            "sound": test("sound", equal.format("cap(10)", 9)),
            "empty": test("empty", "cap(10)"),
            "skipped": test("skipped", equal.format("cap(10)", 9), "it.skip"),
            "passing": test("passing", equal.format("cap(1)", 1)),
            "undefined": test("undefined", equal.format("cap(10)", "limit")),
            "unloadable": missing + test("unloadable", equal.format("cap(10)", 9)),
            "flaky": test("flaky", equal.format("count() % 2", 0)),
            "once": test("once", equal.format("count()", 1)),
        },
        runner=runner,
        selection=selection,
        result_name="test/calc.test.js::NAME",
    )


_ASSERT = 'const assert = require("node:assert");'
_NODE = _javascript(
    "node",
    "node --test",
    "--test-name-pattern=NAME",
    f'{_ASSERT}\nconst {{ it }} = require("node:test");',
    "assert.equal({0}, {1})",
)
_JEST = _javascript("jest", "node_modules/.bin/jest", "-t NAME", "", "expect({0}).toBe({1})")
_VITEST = _javascript(
    "vitest",
    "node_modules/.bin/vitest run",
    "-t NAME",
    'import { expect, it } from "vitest";',
    "expect({0}).toBe({1})",
    is_module=True,
)
_MOCHA = _javascript("mocha", "node_modules/.bin/mocha", "--grep NAME", _ASSERT, "assert.equal({0}, {1})")

_GO = RunnerProject(
    name="go",
    other_files={"go.mod": "module example.com/calc\n\ngo 1.21\n"},
    source_path="calc.go",
    source_text="package calc\n\nLINE\n",
    bug="func Cap(n int) int { return min(n, 10) }",
    fix="func Cap(n int) int { return min(n, 9) }",
    undefined_name="func Cap(n int) int { return min(n, limit) }",
    load_error='import _ "example.com/calc/missing"; func Cap(n int) int { return n }',
    test_path="calc_test.go",
    test_header="""\
package calc

import (
	"os"
	"testing"
)

func count() int {
	data, _ := os.ReadFile(os.Getenv("RUN_COUNTER"))
	os.WriteFile(os.Getenv("RUN_COUNTER"), append(data, 'x'), 0o600)
	return len(data) + 1
}

func equal(t *testing.T, got, want int) {
	if got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

""",
    tests={
        "sound": "func Test_sound(t *testing.T) { equal(t, Cap(10), 9) }",
        "empty": "func Test_empty(t *testing.T) { Cap(10) }",
        "skipped": "func Test_skipped(t *testing.T) { t.Skip(); equal(t, Cap(10), 9) }",
        "passing": "func Test_passing(t *testing.T) { equal(t, Cap(1), 1) }",
        "undefined": "func Test_undefined(t *testing.T) { equal(t, Cap(10), limit) }",
        "unloadable": "func Test_unloadable(t *testing.T) { equal(t, missing.Cap(10), 9) }",
        "flaky": "func Test_flaky(t *testing.T) { equal(t, count()%2, 0) }",
        "once": "func Test_once(t *testing.T) { equal(t, count(), 1) }",
    },
    runner="go test ./...",
    selection="-run Test_NAME",
    result_name="Test_NAME",
)
_CARGO = RunnerProject(
    name="cargo",
    other_files={
        "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n'
        "[lib]\ntest = false\ndoctest = false\n\n[profile.dev]\ndebug = false\n",
        "Cargo.lock": "# This file is automatically @generated by Cargo.\n# It is not intended for manual editing.\n"
        'version = 3\n\n[[package]]\nname = "calc"\nversion = "0.1.0"\n',
    },
    source_path="src/lib.rs",
    source_text="LINE\n",
    bug="pub fn cap(n: usize) -> usize { n.min(10) }",
    fix="pub fn cap(n: usize) -> usize { n.min(9) }",
    undefined_name="pub fn cap(n: usize) -> usize { n.min(limit) }",
    load_error="mod missing; pub fn cap(n: usize) -> usize { n }",
    test_path="tests/cap.rs",
    test_header="""\
#![allow(dead_code, unused_imports)]
use calc::cap;

fn count() -> usize {
    let counter = std::env::var("RUN_COUNTER").unwrap();
    let text = std::fs::read_to_string(&counter).unwrap_or_default() + "x";
    std::fs::write(&counter, &text).unwrap();
    text.len()
}

""",
    tests={
        "sound": '#[test] fn sound() { assert!(cap(10) == 9, "the cap is too high"); }',
        "empty": "#[test] fn empty() { cap(10); }",
        "skipped": "#[test] #[ignore] fn skipped() { assert_eq!(cap(10), 9); }",
        "passing": "#[test] fn passing() { assert_eq!(cap(1), 1); }",
        "undefined": "#[test] fn undefined() { assert_eq!(cap(10), limit); }",
        "unloadable": "mod missing;\n#[test] fn unloadable() { assert_eq!(cap(10), 9); }",
        "flaky": "#[test] fn flaky() { assert_eq!(count() % 2, 0); }",
        "once": "#[test] fn once() { assert_eq!(count(), 1); }",
    },
    runner="cargo test -q",
    selection="NAME",
    result_name="cap/tests/cap.rs::NAME",
)

PROJECTS = {project.name: project for project in (_PYTEST, _UNITTEST, _NODE, _JEST, _VITEST, _MOCHA, _GO, _CARGO)}


def every_project(slow=()):
    """The values for `pytest.mark.parametrize`."""
    values = []
    for name, project in PROJECTS.items():
        marks = [] if project in (_PYTEST, _UNITTEST) else [pytest.mark.external]
        if name in slow:
            marks.append(pytest.mark.slow)
        values.append(pytest.param(project, id=name, marks=marks))
    return values


EVERY_PROJECT = every_project()


def use_toolchains(monkeypatch, folder):
    """Put the runners on the PATH, with their caches. RUN_COUNTER is in `folder`, and is returned."""
    path = [Path(sys.executable).parent, TOOLS / "runners/bin", TOOLS / "ruby/bin", *os.get_exec_path()]
    path += [TOOLS / "rust/bin", TOOLS / "make/bin"]
    counter = folder / "counter"
    variables = {
        "PATH": os.pathsep.join(map(str, path)),
        "RUN_COUNTER": counter,
        # Go takes many seconds to compile its standard library, so the cache outlives the tests.
        "GOCACHE": TOOLS / "runners/cache/go",
        "GOTOOLCHAIN": "local",
        "NODE_COMPILE_CACHE": TOOLS / "runners/cache/node",
        "npm_config_update_notifier": "false",
    }
    if shutil.which("rustup"):
        variables["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", REAL_HOME / ".rustup")
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    for name in ("PYTEST_ADDOPTS", "NODE_OPTIONS", "GOFLAGS", "CARGO_TARGET_DIR"):
        monkeypatch.delenv(name, raising=False)
    return counter


def verdicts(*proofs):
    """Prove each command with its diff."""
    text = "".join(
        f"### {number}: Claim\n- TEST: `{command}`\n```diff\n{diff}\n```\n"
        for number, (command, diff) in enumerate(proofs, 1)
    )
    Path("report.md").write_text(f"# Test report: Cap\n## Proofs\n{text}")
    return prove(open_document("report.md"), print, 120)


def verify_task(command, *, before=False):
    """Whether `verify` was content, whether it ticked the task, and what it said."""
    task = f"### Task 1: UPDATE `calc`\n\n- [ ] Done\n- VALIDATE: `{command}`\n"
    Path("plan.md").write_text(f"# Blueprint: Cap\n\n## Step-by-Step Tasks\n\n{task}")
    said = []
    is_content = verify("plan.md", None, said.append, before=before, task=1, seconds=120)
    return is_content, "[x]" in Path("plan.md").read_text(), "\n".join(said)
