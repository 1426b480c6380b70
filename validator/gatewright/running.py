"""Runs a command that the user asked for, with a time limit. The hook imports this: the standard library only."""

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

# From the Windows API.
_PROCESS_SET_QUOTA_AND_TERMINATE = 0x101
_JOB_EXTENDED_LIMIT_INFORMATION = 9
_JOB_LIMIT_KILL_ON_JOB_CLOSE = 0x2000

_CMD = os.environ.get("COMSPEC", "cmd.exe")
# One program's command line, of the kind that cmd.exe reads as bash does: plain characters, the `&` of `2>&1`, and
# double quotes in which nothing expands. With anything else, such as a single quote or a pipe, a failure could pass.
_CMD_STEP = r"""(?:[\w \t./\\:=,@+*~<>\[\]-]|(?<=>)&|(?<!\\)"[^"$`%]*(?<!\\)")+"""
_CMD_CHAIN = rf"{_CMD_STEP}(?:&&{_CMD_STEP})*"
_CMD_LINE = rf"{_CMD_CHAIN}|\({_CMD_CHAIN}\)"
_NEEDS_BASH = b"This command needs bash, which comes with Git for Windows. Install that, or give a plain command.\n"

_Folder = str | os.PathLike[str]
_StatusAndOutput = tuple[int | None, bytes]


class Outcome(NamedTuple):
    """How a command ended. `status` is None if the time ran out, and `output` is the end of what it printed."""

    status: int | None
    output: str


def run_command(command: str, folder: _Folder, seconds: float, env: Mapping[str, str] | None = None) -> Outcome:
    """Run a command up to its first failure. `env`, if given, is its whole environment.

    However the command or this process ends, whatever the command started is ended too.
    """
    command = command.replace("\0", "").replace("\r\n", "\n")
    env = dict(os.environ if env is None else env)
    if os.name == "posix":
        status, output = _run_on_posix(command, folder, seconds, env)
    else:
        status, output = _run_on_windows(command, folder, seconds, env)
    return Outcome(status, output[-_OUTPUT_KEPT:].decode("utf-8", "replace"))


def _bash_arguments(bash: str, command: str) -> list[str]:
    # Bash reads ~/.bashrc if it takes its caller for a remote shell.
    shell = [bash, "--norc", "-o", "pipefail"]
    script = strict(command)
    if script == command:
        return [*shell, "-c", command]
    if script:
        syntax_check = subprocess.run([*shell, "-nc", script], capture_output=True, check=False)
        if syntax_check.returncode == 0:
            return [*shell, "-c", script]
    # What cannot be read gets the shell's own, blunter strictness.
    return [*shell, "-ec", command]


def _run_on_posix(command: str, folder: _Folder, seconds: float, env: dict[str, str]) -> _StatusAndOutput:
    bash = shutil.which("bash") or shutil.which("bash", path=os.defpath)
    arguments = _bash_arguments(bash, command) if bash else ["sh", "-ec", command]
    # The supervisor has a session of its own, so that it outlives a signal to this process's group.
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


def _run_on_windows(command: str, folder: _Folder, seconds: float, env: dict[str, str]) -> _StatusAndOutput:
    bash = _git_bash()
    if bash:
        return _run_in_a_job(_bash_arguments(bash, command), folder, seconds, env)
    return _run_with_cmd(command, folder, seconds, env)


def _git_bash() -> str:
    """The bash of Git for Windows, or "". The one on the PATH starts WSL, which has other programs and paths."""
    candidates = [os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", "")]
    for folder in os.get_exec_path():
        if os.path.isfile(os.path.join(folder, "git.exe")):
            candidates.append(os.path.join(folder, "..", "bin", "bash.exe"))
            candidates.append(os.path.join(folder, "../..", "bin", "bash.exe"))
    for candidate in candidates:
        if os.path.isfile(candidate):
            return candidate
    return ""


def _run_with_cmd(command: str, folder: _Folder, seconds: float, env: dict[str, str]) -> _StatusAndOutput:
    """Give cmd.exe one program at a time, up to the first that fails."""
    lines = [line.strip() for line in command.replace("\\\n", "").split("\n")]
    lines = [line for line in lines if line and not line.startswith("#")]
    if not all(re.fullmatch(_CMD_LINE, line) for line in lines):
        return 127, _NEEDS_BASH
    deadline = time.monotonic() + seconds
    printed = b""
    for line in lines:
        here = folder
        for step in map(str.strip, re.findall(_CMD_STEP, line)):
            if step.startswith("cd "):
                target = os.path.join(here, step.removeprefix("cd ").strip(' "'))
                if os.path.isdir(target):
                    here = target
                    continue
            status, output = _run_in_a_job(f'"{_CMD}" /d /s /c "{step}"', here, deadline - time.monotonic(), env)
            printed += output
            if status != 0:
                return status, printed
        if not line.startswith("("):  # a `cd` ends with its subshell
            folder = here
    return 0, printed


def _run_in_a_job(arguments: list[str] | str, folder: _Folder, seconds: float, env: dict[str, str]) -> _StatusAndOutput:
    import tempfile  # only Windows needs it, and it would slow the hook's start

    # The output goes to a file, as a child that is left behind would hold a pipe open.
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
        size = os.fstat(output.fileno()).st_size
        output.seek(max(0, size - _OUTPUT_KEPT))
        return status, output.read().replace(b"\r\n", b"\n")


@contextmanager
def _job(process_id: int) -> Iterator[None]:
    """Have Windows end a process, and all that it starts, when this block ends or this process does."""
    if sys.platform == "win32":
        import ctypes  # only Windows needs it, and it would slow the hook's start

        # A handle has only 32 bits that matter, so it passes as an int.
        kernel = ctypes.windll.kernel32
        job = kernel.CreateJobObjectW(None, None)
        process = kernel.OpenProcess(_PROCESS_SET_QUOTA_AND_TERMINATE, False, process_id)
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION as 32-bit words, of which the fifth holds the flags.
        words = 36 if sys.maxsize > 2**32 else 28
        limits = (ctypes.c_uint32 * words)(0, 0, 0, 0, _JOB_LIMIT_KILL_ON_JOB_CLOSE)
        kernel.SetInformationJobObject(job, _JOB_EXTENDED_LIMIT_INFORMATION, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, process)
        kernel.CloseHandle(process)
        try:
            yield
        finally:
            kernel.CloseHandle(job)
    else:
        yield
