"""Runs a test on the code from before the run and on the code as it is, with the tests as they are now both times."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gatewright.config import nearest_config
from gatewright.documents.proving.scratch import Scratch, scratch_copy
from gatewright.runners import TestRun, run_tests
from gatewright.text.rust_tests import has_same_code, old_code_with_new_tests
from gatewright.workflow.evidence.base import Printer, seconds_until
from gatewright.workflow.evidence.bug_test import NotShownError
from gatewright.workflow.state.documents import read_text
from gatewright.workflow.state.originals import original_contents
from gatewright.workflow.state.work import Work

OldCode = dict[str, bytes | None]
"""By name from the top, what each file must hold to undo the work's changes to the code. None removes the file."""


def old_code(work: Work) -> OldCode:
    """It is empty if the work has changed nothing but tests."""
    run = work.run
    files: OldCode = {}
    for name, old in original_contents(run, work.paths).items():
        if run.is_test_file(name):
            continue
        now = read_text(run.repository.absolute(name)) if name.endswith(".rs") else None
        if old is None or now is None:
            files[name] = old
            continue
        old_text = old.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        if not has_same_code(old_text, now):
            files[name] = old_code_with_new_tests(old_text, now).encode()
    return files


class CopyOfWork:
    """A scratch copy of the project. Both sides run in it, so that nothing but the code differs between them."""

    def __init__(self, work: Work, scratch: Scratch, deadline: float) -> None:
        self._top = work.run.repository.top
        self._scratch = scratch
        self._report_patterns = nearest_config(work.run.root).test_report
        self._deadline = deadline

    def run_on_new_code(self, command: str) -> TestRun:
        self._scratch.reset()
        return self._run(command)

    def runs_with(self, files: OldCode, command: str, times: int = 1) -> list[TestRun]:
        """With these files changed. It stops early if the command passes or times out."""
        self._scratch.reset()
        in_copy = {self._scratch.copy.of(Path(self._top, name)): content for name, content in files.items()}
        runs = []
        with self._scratch.copy.changed(in_copy):
            for _ in range(times):
                runs.append(self._run(command))
                if not runs[-1].status:
                    break
        return runs

    def _run(self, command: str) -> TestRun:
        scratch = self._scratch
        seconds = seconds_until(self._deadline)
        return run_tests(scratch.copy.remap(command), scratch.root, seconds, scratch.environment, self._report_patterns)


@contextmanager
def copy_of_work(work: Work, say: Printer, seconds: float) -> Iterator[CopyOfWork]:
    """Raises NotShownError if the copy cannot be made."""
    deadline = time.monotonic() + seconds
    try:
        with scratch_copy(Path(work.run.root), deadline, say) as scratch:
            yield CopyOfWork(work, scratch, deadline)
    except TimeoutError:
        raise NotShownError("The time ran out while the project was being copied. Raise --timeout.") from None
    except OSError as error:
        raise NotShownError(f"The scratch copy failed: {error.strerror}. Check the folder that TMPDIR names.") from None
