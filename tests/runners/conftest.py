import pytest

from support.runner_projects import use_toolchains


@pytest.fixture(autouse=True)
def counter(tmp_path_factory, monkeypatch):
    """The runners are on the PATH. This is the file in which the flaky tests count their runs."""
    return use_toolchains(monkeypatch, tmp_path_factory.mktemp("counter"))
