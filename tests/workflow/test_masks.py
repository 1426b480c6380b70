"""A sandbox's placeholders are not work, and files that only resemble them are."""

import pytest

from gatewright.workflow.git.status import Status
from gatewright.workflow.repository import Repository
from support.files import write


@pytest.mark.parametrize(
    ("name", "text", "mode", "is_work"),
    [
        (".mcp.json", "", 0o444, False),
        ("deploy/any.name", "", 0o400, False),
        (".mcp.json", "{}", 0o644, True),
        (".mcp.json", "{}", 0o444, True),
        (".mcp.json", "", 0o644, True),
        ("notes/py.typed", "", 0o644, True),
    ],
)
def test_which_new_files_are_work(notes, name, text, mode, is_work):
    write(notes, {name: text})
    (notes / name).chmod(mode)
    assert Status(Repository(str(notes))).dirty == [name] * is_work


def test_a_file_that_is_really_gone_is_work(notes):
    (notes / "notes/store.py").unlink()
    assert Status(Repository(str(notes))).dirty == ["notes/store.py"]
