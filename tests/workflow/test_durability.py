"""Real approvals, in processes that are killed or that all write at once."""

import os
import random
import select
import signal
import time
import traceback
from functools import partial

import pytest

from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from support.conversation import Hook
from support.matrix import slow_except


def in_child(work, *arguments):
    if pid := os.fork():
        return pid
    status = 1
    try:
        work(*arguments)
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def approvals(project):
    records = store.read(Repository(str(project))).runs.values()
    return [sum(entry.event == "approved" for entry in record.log) for record in records]


def approve_and_go_back(hook, acknowledge):
    for _ in range(1000):
        if "Gatewright: approved" in hook.type("/feature approve anyway"):
            os.write(acknowledge, b".")
        hook.type("/feature back")


@pytest.mark.parametrize("kills", slow_except([40, 200], 40))
def test_kills_lose_no_approval(project, kills):
    hook, chance, (acknowledged, acknowledge) = Hook(), random.Random(1), os.pipe()
    hook.type("/feature survive")
    hook.type("/feature approve anyway")
    for _ in range(kills):
        [before] = approvals(project)
        pid = in_child(approve_and_go_back, hook, acknowledge)
        assert select.select([acknowledged], [], [], 60)[0], "the child approved nothing"
        count = len(os.read(acknowledged, 1))  # it is in the thick of its work
        time.sleep(chance.random() * 0.03)
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        os.write(acknowledge, b"!")
        count += os.read(acknowledged, 4096).count(b".")
        assert approvals(project)[0] - before in (count, count + 1)
        assert hook.refusal("Write", file_path=".gatewright/state.json")
        while "not past" not in hook.type("/feature back"):
            pass


def test_20_writers_at_once_lose_no_approval(notes, monkeypatch):
    # On a busy machine the last writer waits longer than a hook would, and is then rightly refused.
    monkeypatch.setattr(store, "acquire", partial(store.acquire, seconds=600))

    def work(number):
        hook = Hook(f"session-{number}")
        hook.type("/feature the same words")
        for _ in range(3):
            assert "Gatewright: approved" in hook.type("/feature approve anyway")

    assert [os.waitpid(pid, 0)[1] for pid in [in_child(work, number) for number in range(20)]] == [0] * 20
    assert approvals(notes) == [3] * 20
    records = store.read(Repository(str(notes))).runs.values()
    assert len({record.spec_numbers[0] for record in records}) == 20
