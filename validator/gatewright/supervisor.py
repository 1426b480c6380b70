"""A program that runs one command for `running`, and leaves nothing of it behind.

A process that is killed cannot tidy up, but its pipes close. So the request comes on standard input, and the end of
that input means that the caller has gone.
"""

import marshal
import os
import select
import signal
import sys
import time
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36
_CHUNK = 1 << 16
_STDIN = 0
_STDOUT = 1
_STDERR = 2


def main() -> None:
    arguments, env, seconds, bytes_kept = marshal.load(sys.stdin.buffer)
    _adopt_orphans()
    signal_pipe = _signals_as_pipe()
    output_pipe, writing_end = os.pipe()
    shell = _spawn(arguments, env, writing_end)
    output = bytearray()
    try:
        status = _watch(shell, signal_pipe, output_pipe, output, seconds, bytes_kept)
    finally:
        _end_all(shell)
    os.set_blocking(output_pipe, False)
    with suppress(BlockingIOError):
        output += os.read(output_pipe, bytes_kept)
    with suppress(BrokenPipeError):
        sys.stdout.buffer.write(marshal.dumps((status, bytes(output))))
        sys.stdout.buffer.flush()


def _spawn(arguments: list[str], env: dict[str, str], output: int) -> int:
    """Start the shell in a process group of its own, with no input, and return its process id."""
    return os.posix_spawnp(
        arguments[0],
        arguments,
        env,
        file_actions=[
            (os.POSIX_SPAWN_OPEN, _STDIN, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, output, _STDOUT),
            (os.POSIX_SPAWN_DUP2, output, _STDERR),
        ],
        setpgroup=0,
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),  # Python ignores these, and a child would inherit that
    )


def _adopt_orphans() -> None:
    """Become the parent of orphans, so that a child that leaves the process group, as `setsid` does, can be found."""
    with suppress(ImportError, OSError, AttributeError):  # only Linux has this, and not every Python has ctypes
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _signals_as_pipe() -> int:
    """Return a pipe from which each signal that arrives can be read as one byte."""
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
    caught = (signal.SIGCHLD, signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    for number in caught:
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, caught)
    return reading


def _watch(
    shell: int, signal_pipe: int, output_pipe: int, output: bytearray, seconds: float, bytes_kept: int
) -> int | None:
    """Collect the output until the shell ends. Return its status, or None if the time ran out or the caller went."""
    deadline = time.monotonic() + seconds
    while True:
        seconds_left = deadline - time.monotonic()
        if seconds_left <= 0:
            return None
        ready, _, _ = select.select([_STDIN, signal_pipe, output_pipe], [], [], min(seconds_left, 60))
        if _STDIN in ready:
            return None
        if output_pipe in ready:
            output += os.read(output_pipe, _CHUNK)
            del output[:-bytes_kept]
        if signal_pipe in ready:
            stop_signals = set(os.read(signal_pipe, _CHUNK)) - {signal.SIGCHLD}
            if stop_signals:
                return 128 + min(stop_signals)
            status = _reap(shell)
            if status is not None:
                return status


def _reap(shell: int) -> int | None:
    """Reap the children that have ended. If the shell is one of them, return its status as a shell would show it."""
    while True:
        child, wait_status = os.waitpid(-1, os.WNOHANG)
        if not child:
            return None
        if child == shell and os.WIFSIGNALED(wait_status):
            return 128 + os.WTERMSIG(wait_status)
        if child == shell:
            return os.WEXITSTATUS(wait_status)


def _end_all(shell: int) -> None:
    """Kill the shell and everything that it started."""
    with suppress(OSError):
        os.killpg(shell, signal.SIGKILL)
    # The children of each that dies become this process's own.
    while True:
        killed = [child for child in _children() if _kill(child)]
        if not killed:
            return
        for child in killed:
            os.waitpid(child, 0)


def _kill(process: int) -> bool:
    try:
        os.kill(process, signal.SIGKILL)
    except OSError:  # it has become another user's
        return False
    return True


def _children() -> list[int]:
    """This process's children. Only Linux lists them."""
    if sys.platform != "linux":
        return []
    children = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
            # The line begins "pid (program) state parent", and the program's name may hold anything.
            fields = stat.read().rpartition(b")")[2].split()
            if int(fields[1]) == os.getpid():
                children.append(int(name))
    return children


if __name__ == "__main__":
    main()
