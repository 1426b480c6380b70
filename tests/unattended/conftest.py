import pytest

from gatewright.unattended import limits
from support.night import Night


@pytest.fixture
def night(home, project, cli, monkeypatch):
    monkeypatch.setattr(limits, "_SECONDS_AFTER_REFUSALS", (0.1, 0.1))
    night = Night(home, project, cli)
    with night.api:
        yield night
