"""Writes down what pytest and unittest say of each test. It runs in the project's Python, from version 3.6."""

import contextlib
import functools
import json
import os
import re
import time
from typing import Any

_REQUEST = "GATEWRIGHT_TEST_REPORT"
# A test with parts, such as its setup or its subtests, has the last of these outcomes that any part has.
_OUTCOMES = ["skipped", "passed", "errored", "failed"]


class Report:
    """One run of a runner. While it is open, the environment is the command's own, so no nested runner reports."""

    def __init__(self) -> None:
        request = json.loads(os.environ[_REQUEST])
        self._path = os.path.join(request["reports"], f"{time.time() * 1000:.3f}-{os.getpid()}.json")
        self._root = request["root"]
        self._tests: Any = {}
        self._load_failures: Any = []
        self.lacks_a_test = False
        self._asking = {_REQUEST: os.environ.pop(_REQUEST)}
        for name, added in request["added"].items():
            if added["text"] in os.environ.get(name, ""):
                self._asking[name] = os.environ[name]
                _take_back(name, added)
        self._write()  # if a test ends the process, no test is known to have passed

    def place(self, folder: str) -> str:
        """What goes before the names of the tests of a runner that works in this folder."""
        try:
            relative = os.path.relpath(os.path.realpath(folder), self._root)
        except ValueError:  # it is on another drive
            return ""
        if relative == ".":
            return ""
        return relative.replace(os.sep, "/") + "/"

    def add(self, name: str, outcome: str, message: str = "") -> None:
        earlier = self._tests.get(name)
        if not earlier or _OUTCOMES.index(outcome) > _OUTCOMES.index(earlier["outcome"]):
            self._tests[name] = {"name": name, "outcome": outcome, "message": message[:20000]}

    def add_load_failure(self, message: str) -> None:
        self._load_failures.append(message[-20000:])

    def close(self) -> None:
        os.environ.update(self._asking)
        self._write()

    def _write(self) -> None:
        content = {
            "tests": list(self._tests.values()),
            "load_failures": self._load_failures,
            "lacks_a_test": self.lacks_a_test,
        }
        with contextlib.suppress(OSError), open(self._path, "w") as file:
            json.dump(content, file)


def _take_back(name: str, added: Any) -> None:
    text, separator = added["text"], added["separator"]
    value = os.environ[name].replace(text + separator, "").replace(separator + text, "").replace(text, "")
    if value:
        os.environ[name] = value
    else:
        del os.environ[name]


def _describe(error: BaseException) -> str:
    try:
        return type(error).__name__ + ": " + str(error)
    except Exception:
        return type(error).__name__


def watch_unittest(module: Any) -> None:
    run = module.TestSuite.run

    @functools.wraps(run)
    def run_and_report(suite: Any, result: Any, *arguments: Any, **options: Any) -> Any:
        if _REQUEST not in os.environ or not hasattr(result, "__dict__"):
            return run(suite, result, *arguments, **options)
        report = Report()
        listener = _UnittestListener(report)
        before = dict(vars(result))
        methods = [name for name in dir(listener) if name.startswith("add") and hasattr(result, name)]
        for name in methods:
            setattr(result, name, _both(getattr(listener, name), getattr(result, name)))
        try:
            return run(suite, result, *arguments, **options)
        finally:
            report.close()
            for name in methods:
                delattr(result, name)
                if name in before:
                    setattr(result, name, before[name])

    module.TestSuite.run = run_and_report


def _both(listen: Any, method: Any) -> Any:
    def call(*arguments: Any, **options: Any) -> Any:
        with contextlib.suppress(Exception):  # a test of an unknown kind goes unreported, and is not disturbed
            listen(*arguments, **options)
        return method(*arguments, **options)

    return call


class _UnittestListener:
    """Has the methods of unittest's TestResult."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._place = report.place(os.getcwd())

    def addSuccess(self, test: Any) -> None:
        self._note(test, "passed")

    def addSkip(self, test: Any, reason: str) -> None:
        self._note(test, "skipped")

    def addExpectedFailure(self, test: Any, error: Any) -> None:
        self._note(test, "skipped")

    def addUnexpectedSuccess(self, test: Any) -> None:
        self._note(test, "failed", "Unexpected success")

    def addFailure(self, test: Any, error: Any) -> None:
        self._note(test, "failed", _describe(error[1]))

    def addError(self, test: Any, error: Any) -> None:
        self._note(test, "errored", _describe(error[1]))

    def addSubTest(self, test: Any, subtest: Any, error: Any) -> None:
        if error is None:
            self.addSuccess(test)
        elif issubclass(error[0], test.failureException):
            self.addFailure(test, error)
        else:
            self.addError(test, error)

    def _note(self, test: Any, outcome: str, message: str = "") -> None:
        if type(test).__name__ == "_SubTest":
            test = test.test_case
        if type(test).__module__ != "unittest.loader":
            self._report.add(self._place + test.id(), outcome, message)
        elif _is_about_a_missing_test(test, message):
            self._report.lacks_a_test = True
        elif message:
            self._report.add_load_failure(message)


def _is_about_a_missing_test(stand_in: Any, message: str) -> bool:
    """unittest makes up a failing test both for a name that it cannot find and for a module that it cannot load."""
    missing_module = r"No module named '(?:.*\.)?" + re.escape(stand_in.id().rpartition(".")[2]) + r"'\s*$"
    return message.startswith("AttributeError") or bool(re.search(missing_module, message))


def watch_pytest(module: Any) -> None:
    """Give pytest a plugin. PYTEST_PLUGINS would make it fail wherever a script sets PYTHONPATH anew."""
    create = module.PytestPluginManager.__init__

    @functools.wraps(create)
    def create_with_plugin(manager: Any, *arguments: Any, **options: Any) -> None:
        create(manager, *arguments, **options)
        if _REQUEST in os.environ:
            module.hookimpl(tryfirst=True)(_PytestPlugin.pytest_sessionstart)
            module.hookimpl(hookwrapper=True)(_PytestPlugin.pytest_runtest_makereport)
            manager.register(_PytestPlugin(), "gatewright-report")

    module.PytestPluginManager.__init__ = create_with_plugin


class _PytestPlugin:
    def __init__(self) -> None:
        self._report: Any = None
        self._place = ""

    def pytest_sessionstart(self, session: Any) -> None:
        if _REQUEST in os.environ:
            self._report = Report()
            root = getattr(session.config, "rootpath", None) or session.config.rootdir
            self._place = self._report.place(str(root))

    def pytest_unconfigure(self) -> None:
        if self._report:
            self._report.close()
            self._report = None

    def pytest_collectreport(self, report: Any) -> None:
        if self._report and report.failed:
            self._report.add_load_failure(str(report.longrepr))

    def pytest_runtest_makereport(self, call: Any) -> Any:
        made = yield
        if call.excinfo and not made.excinfo:
            error = call.excinfo.value
            is_assertion = isinstance(error, AssertionError) or type(error).__name__ == "Failed"
            made.get_result().gatewright_failure = (is_assertion, _describe(error))

    def pytest_runtest_logreport(self, report: Any) -> None:
        if not self._report:
            return
        name = self._place + report.nodeid
        if report.failed:
            is_assertion, message = getattr(report, "gatewright_failure", None) or _failure_from_text(report)
            self._report.add(name, "failed" if is_assertion and report.when == "call" else "errored", message)
        elif report.skipped:
            self._report.add(name, "skipped")
        elif report.passed and report.when == "call":
            self._report.add(name, "passed")


def _failure_from_text(report: Any) -> Any:
    """Whether it was an assertion, and the message. A worker of pytest-xdist sends only the text."""
    crash = getattr(report.longrepr, "reprcrash", None)
    message = crash.message if crash else str(report.longrepr)
    is_other_error = re.match(r"(?![\w.]*Assert)[\w.]*(?:Error|Exception)\b", message)
    return not is_other_error, message
