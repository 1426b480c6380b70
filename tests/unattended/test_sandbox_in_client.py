"""`gatewright run --sandbox`. The sandbox hides /dev/shm, so this cannot work there."""

import shutil

import pytest

from support import client_rig as rig
from support.conversation import bash
from support.files import REPOSITORY
from support.night import plan


@pytest.mark.external
def test_the_sandbox_allows_any_command_and_confines_it_or_nothing_starts(night, home):
    night.make(plan(one=[]))
    night.scripts = {"one": [[bash(f"d=$(mktemp -d); echo ran; touch '{home}/outside'"), rig.say("Which number?")]]}
    if not shutil.which("bwrap", path=night.environment["PATH"]):
        outcome = night.run("words", "--sandbox")
        assert outcome.status == 2 and "did not turn its sandbox on" in outcome.err and not night.conversations
    assert night.run("words", "--sandbox", "--", "--settings", "{}").status == 2

    night.environment["PATH"] += f":{REPOSITORY}/.tools/bin"
    outcome = night.run("words", "--sandbox")
    result = str(night.api.requests[-1]["messages"])
    assert "Denied" not in outcome.out and "Exit code 1" in result and not (home / "outside").exists(), outcome
