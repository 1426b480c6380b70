"""Runs a command that the user asked for, with a time limit. Hooks import this: the standard library only."""

import marshal
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from gatewright.text.shell.strict import strict

_OUTPUT_KEPT = 1 << 20
_SUPERVISOR = os.path.join(os.path.dirname(os.path.abspath(__file__)), "supervisor.py")
_MAY_LIMIT_AND_END, _EXTENDED_LIMITS, _KILL_ON_JOB_CLOSE = 0x101, 9, 0x2000
# What cmd.exe reads as bash does. With anything else, such as a single quote or a pipe, a failure could pass.
_STEP = r"""(?:[\w \t./\\:=,@+*~<>\[\]-]|(?<=>)&|(?<!\\)"[^"$`%]*(?<!\\)")+"""
_CHAIN = rf"{_STEP}(?:&&{_STEP})*"
_CMD = os.environ.get("COMSPEC", "cmd.exe")
_NEEDS_BASH = b"This command needs bash, which comes with Git for Windows. Install that, or give a plain command.\n"


class Outcome(NamedTuple):
    """`status` is None if the time ran out. `output` is the end of what it printed."""

    status: int | None
    output: str


def run_command(
    command: str, folder: str | os.PathLike[str], seconds: float, env: Mapping[str, str] | None = None
) -> Outcome:
    """`env` is the whole environment. However the command or this process ends, what it started is ended too."""
    command, env = command.replace("\0", "").replace("\r\n", "\n"), dict(os.environ if env is None else env)
    if os.name == "posix":
        bash = shutil.which("bash") or shutil.which("bash", path=os.defpath)
        arguments = _bash_arguments(bash, command) if bash else ["sh", "-ec", command]
        status, output = _supervised(arguments, folder, seconds, env)
    elif bash := _git_bash():
        status, output = _in_a_job(_bash_arguments(bash, command), folder, seconds, env)
    else:
        status, output = _without_bash(command, folder, seconds, env)
    return Outcome(status, output[-_OUTPUT_KEPT:].decode("utf-8", "replace"))


def _git_bash() -> str:
    """The `bash` on Windows' own PATH is the door to WSL, which has other programs and other paths."""
    folders = [folder for folder in os.get_exec_path() if os.path.isfile(os.path.join(folder, "git.exe"))]
    beside_git = [os.path.join(folder, up, "bin", "bash.exe") for folder in folders for up in ("..", "../..")]
    return next(filter(os.path.isfile, [os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", ""), *beside_git]), "")


def _without_bash(
    command: str, folder: str | os.PathLike[str], seconds: float, env: dict[str, str]
) -> tuple[int | None, bytes]:
    """Gives cmd.exe one program at a time, up to the first that fails."""
    lines = [line.strip() for line in command.replace("\\\n", "").split("\n") if line.strip()[:1] not in ("", "#")]
    if not all(re.fullmatch(rf"{_CHAIN}|\({_CHAIN}\)", line) for line in lines):
        return 127, _NEEDS_BASH
    deadline, printed = time.monotonic() + seconds, b""
    for line in lines:
        here, is_subshell = folder, line.startswith("(")
        for step in map(str.strip, re.findall(_STEP, line)):
            if step.startswith("cd ") and os.path.isdir(target := os.path.join(here, step[3:].strip(' "'))):
                here = target
                continue
            status, output = _in_a_job(f'"{_CMD}" /d /s /c "{step}"', here, deadline - time.monotonic(), env)
            printed += output
            if status != 0:
                return status, printed
        folder = folder if is_subshell else here
    return 0, printed


def _bash_arguments(bash: str, command: str) -> list[str]:
    # Bash reads ~/.bashrc if it takes its caller for a remote shell.
    shell = [bash, "--norc", "-o", "pipefail"]
    script = strict(command)
    if script == command:
        return [*shell, "-c", command]
    if script and subprocess.run([*shell, "-nc", script], capture_output=True, check=False).returncode == 0:
        return [*shell, "-c", script]
    return [*shell, "-ec", command]  # what cannot be read gets the shell's own, blunter strictness


def _supervised(
    arguments: list[str], folder: str | os.PathLike[str], seconds: float, env: dict[str, str]
) -> tuple[int | None, bytes]:
    # In a session of its own, so that it outlives a signal to this process's group.
    with subprocess.Popen(
        [sys.executable, "-I", "-S", _SUPERVISOR],
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as supervisor:
        assert supervisor.stdin and supervisor.stdout
        supervisor.stdin.write(marshal.dumps((arguments, env, float(seconds), _OUTPUT_KEPT)))
        supervisor.stdin.flush()
        reply = supervisor.stdout.read()
    if supervisor.returncode != 0:
        return 1, reply
    status, output = marshal.loads(reply)
    return status, output


def _in_a_job(
    arguments: list[str] | str, folder: str | os.PathLike[str], seconds: float, env: dict[str, str]
) -> tuple[int | None, bytes]:
    import tempfile

    # A file, as a child that is left behind would hold a pipe open.
    with tempfile.TemporaryFile() as output:
        shell = subprocess.Popen(arguments, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        with shell, _job(shell.pid):
            try:
                shell.wait(seconds)
            except subprocess.TimeoutExpired:
                pass
            finally:
                status = shell.poll()
                shell.kill()
        output.seek(max(0, os.fstat(output.fileno()).st_size - _OUTPUT_KEPT))
        return status, output.read().replace(b"\r\n", b"\n")


@contextmanager
def _job(process: int) -> Iterator[None]:
    """Windows ends a process, and all that it starts, when this block ends or this process does."""
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.windll.kernel32  # a handle has only 32 bits that matter, so it passes as an int
        job, member = kernel.CreateJobObjectW(None, None), kernel.OpenProcess(_MAY_LIMIT_AND_END, False, process)
        limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))(0, 0, 0, 0, _KILL_ON_JOB_CLOSE)
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, member)
        kernel.CloseHandle(member)
        try:
            yield
        finally:
            kernel.CloseHandle(job)
    else:
        yield
