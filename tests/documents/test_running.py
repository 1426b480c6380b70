import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gatewright.running import run_command
from gatewright.text.shell.strict import strict
from support.files import REPOSITORY

LONG = f"{sys.executable} -c 'for n in range(200000): print(n)'"
FAILING = [
    "false | cat",
    "false|cat|cat && true",
    "false |& cat",
    "false; true",
    "false # why; not\ntrue",
    "false && true\ntrue",
    "! true\ntrue",
    "! true; true",
    "false; echo $?",
    "(false; true)",
    "true && { false; true; }",
    "if true; then\n  false && true\n  true\nfi",
    "for n in 1 2; do test $n = 2; done",
    "case a in a|b) false; true;; esac",
    "f() { false; true; }; f",
    "x=$(false | cat); true",
    "grep -q x <<E\ny\nE\ntrue",
    "(seq 200000; exit 3) | head -1",
    "seq 200000 | grep -q x",
    "! seq 200000 | grep -q 1",
    "! (echo x; false) | grep -q x",
    "(echo x; false) | grep -q x && exit 1; true",
    "false\r\ntrue\r\n",
    "kill -9 $$",
]
PASSING = [
    "false; test $? -eq 1",
    "false\nif [ $? -ne 1 ]; then exit 1; fi",
    "false; status=$?; true; test $status = 1",
    "false | true; test ${PIPESTATUS[0]} = 1",
    "false || true\ntrue",
    "{ false; false; } || true",
    "! false\ntrue",
    "false && exit 1; true",
    "false && { echo found; exit 1; }\ntrue",
    "for n in 1 2; do test $n = 2 && break; true; done",
    "cat <<'E' | grep -qx 'a; b | c'\na; b | c\nfalse\nE\ntrue",
    "cat <<-E >/dev/null; true\n\tit's\n\tE\ntrue",
    "if false\nthen\n  false\nelif false; true; then true\nelse false\nfi\ntrue",
    "for ((n = 0; n < 2; n++)); do\n  true\ndone\ntrue",
    "printf 'a\\nb\\n' | while read -r n; do test -n $n; done",
    "test a \\\n  = a &&\n  true\necho a |\n  grep -q a",
    f"{LONG} | grep -q 1",
    f"{LONG} | head -1 && true",
    "x=$(seq 200000 | head -1); test $x = 1",
    "yes | head -1",
    'test "$(false; echo "a;b")" = \'a;b\'; true',
    "find . -maxdepth 0 -exec true {} \\; ; true",
    "[[ a =~ ^(a|b)$ ]]; (( 1 | 2 )); a=(1 2); test ${#a[@]} = $((1|2&2^1^1-1)) || true",
    "f() { false; }; ! f; cd /; test $PWD = /",
    "false & true 2>&1 &>/dev/null; diff <(echo a | cat) <(echo a)",
    "echo done if; (true) ; { (true) }",
]


@pytest.mark.parametrize("command", FAILING)
def test_no_failure_is_lost(tmp_path, command):
    assert strict(command) and run_command(command, tmp_path, 60).status


@pytest.mark.parametrize("command", PASSING)
def test_a_handled_failure_is_none(tmp_path, command):
    assert strict(command) and run_command(command, tmp_path, 60).status == 0


def test_the_status_is_the_first_failure(tmp_path):
    assert run_command("echo a; (exit 3); echo b", tmp_path, 60) == (3, "a\n")
    assert run_command("true; if", tmp_path, 60).status == 2


def test_the_environment_is_replaced(tmp_path):
    assert run_command('echo "$A,$HOME,$LC_CTYPE"', tmp_path, 60, {"A": "a"}) == (0, "a,,\n")


def test_the_last_megabyte_is_kept(tmp_path):
    output = run_command("seq 500000; echo end >/dev/stderr", tmp_path, 60).output
    assert len(output) == 1 << 20 and output.endswith("500000\nend\n")


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("It never happened.")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a subreaper")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL", "time", "success"])
def test_nothing_is_left_running(tmp_path, ending):
    child = "sh -c 'echo $$ >>pids; exec sleep 100'"
    command = f"{child} & timeout 100 {child} & (setsid {child} &); until test $(wc -l <pids) = 3; do sleep 0.01; done"
    program = (
        "import signal, sys; sys.path.insert(0, sys.argv[1]); from gatewright.running import run_command;"
        "signal.signal(signal.SIGINT, signal.default_int_handler); signal.signal(signal.SIGHUP, signal.SIG_DFL);"
        "run_command(sys.argv[2], '.', float(sys.argv[3]))"
    )
    pids = tmp_path / "pids"
    pids.touch()
    arguments = [command if ending == "success" else f"{command}; sleep 100", "1" if ending == "time" else "100"]
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", program, REPOSITORY / "validator", *arguments],
        cwd=tmp_path,
        start_new_session=True,
    ) as caller:
        if ending.startswith("SIG"):
            wait_until(lambda: len(pids.read_text().split()) == 3)
            os.killpg(caller.pid, signal.Signals[ending])
    wait_until(lambda: not any(Path("/proc", pid).exists() for pid in pids.read_text().split()))
