"""What a command can record when the stored state is read-only. test_whole_runs.py has Codex's real sandbox."""

import errno
import json
from contextlib import contextmanager

import pytest

from gatewright.errors import RefusedError
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from gatewright.workflow.state.models import Approval
from support.files import git, snapshot, write
from support.sample_feature import START, at

OUTBOX = ".gatewright-outbox"


@pytest.fixture
def sandbox(monkeypatch):
    def refuse(place):
        raise OSError(errno.EROFS, "Read-only file system")

    @contextmanager
    def entered():
        with monkeypatch.context() as patch:
            patch.setattr(store, "make_state_dir", refuse)
            yield

    return entered


def test_evidence_waits_unseen_by_git_until_the_hook_takes_it(hook, notes, cli, sandbox):
    at("code", hook)
    with sandbox():
        assert cli("feature", "checks").status == 0 and "Checks: " in cli("status").out
    assert (notes / OUTBOX).is_dir() and OUTBOX not in git(notes, "status", "--porcelain")
    assert "closed to edits" in hook.refusal("Write", file_path=f"{OUTBOX}/1-1.json")
    assert not (notes / OUTBOX).exists() and "Checks: " in cli("status").out


def test_no_approval_or_review_comes_that_way(hook, notes, sandbox):
    hook.type(START)
    before = store.read(place := Repository(str(notes)))
    [key] = before.runs
    with sandbox(), pytest.raises(RefusedError, match="nothing was changed"), store.transaction(place) as state:
        state.runs[key].approvals["brief"] = Approval(work_snapshot="")
    change = {key: {"evidence": {"review": {}}, "record": {"approvals": {"brief": {}}}}}
    write(notes / OUTBOX, {"1-1.json": json.dumps(change), "2-1.json": "{"})
    assert store.read(place) == before


def test_files_that_are_not_ours_stay(hook, notes, tmp_path):
    hook.type(START)
    before = snapshot(theirs := write(tmp_path / "theirs", {"1-1.json": "{}", "mine.json": "{}"}))
    (notes / OUTBOX).symlink_to(theirs)
    hook.type("/feature pause")
    assert snapshot(theirs) == before
