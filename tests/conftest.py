import os
import re
import shutil
from typing import NamedTuple

import pytest

from gatewright.cli import run
from gatewright.install import obstacles
from gatewright.rig import client
from support.conversation import Conversation, Hook
from support.files import DATA, commit
from support.homes import HOST_VARIABLES, if_throwaway, require_throwaway
from support.routes import set_up


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """Or one file that needs a pseudo-terminal or a POSIX signal would stop the whole suite on Windows."""
    report = yield
    lacks_posix = r"No module named '(?:termios|fcntl|pwd)'|'signal' has no attribute 'SIG"
    if os.name == "nt" and report.failed and re.search(lacks_posix, report.longreprtext):
        report.outcome, report.longrepr = "skipped", (str(collector.path), 0, "needs POSIX")
    return report


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets an empty home, with a space in its path, and none of the hosts' variables."""
    folder = tmp_path_factory.mktemp("user") / "my home"
    folder.mkdir()
    require_throwaway(folder)
    for name in list(os.environ):
        if name.startswith(HOST_VARIABLES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    # A pytest that a test starts would spend most of its time loading this suite's plugins.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    # `install` and `doctor` see neither this machine's own client nor its administrator's policy.
    monkeypatch.setattr(obstacles, "MANAGED_FOLDER", folder.parent / "managed")
    monkeypatch.setattr(client, "_program", lambda find=client._program: if_throwaway(find()))
    return folder


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty working directory."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def notes(project):
    """The sample project as a git repository with one commit."""
    shutil.copytree(DATA / "notes", project, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    commit(project)
    return project


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
    """Run the command line in this process."""

    def invoke(*arguments):
        try:
            status = run([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capfd.readouterr())

    return invoke


@pytest.fixture
def hook(notes):
    """One conversation in the sample project, with events given straight to the hook."""
    return Hook(project=notes)


@pytest.fixture
def talk(home, notes):
    """One conversation in the sample project, in the real client with the pack installed."""
    set_up("user", home, notes)
    return Conversation(home, notes)
