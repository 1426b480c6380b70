import os
import tempfile

import pytest

from gatewright.documents.proving.scratch import scratch_copy
from support.files import commit, snapshot, write


@pytest.fixture(autouse=True)
def temporary(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


def test_files_are_removed_and_made_and_all_is_put_back(project, tmp_path_factory):
    outside = write(tmp_path_factory.mktemp("outside"), {"kept": "kept"})
    write(project, {"old": "old", "same": "same", "file": "file", "folder/inner": "inner"})
    (project / "link").symlink_to(outside)
    (project / "other").symlink_to(outside)
    commit(project)
    with scratch_copy(project, None) as scratch:
        scratch.reset()
        root = scratch.root
        before = snapshot(root)
        written = {"same": b"1", "new/deep/file": b"2", "link/kept": b"3", "file/inner": b"4", "folder": b"5"}
        files = written | {"old": None, "absent/file": None, "other/kept": None}
        with scratch.copy.changed({root / name: data for name, data in files.items()}):
            scratch.reset()
            assert {name: (root / name).read_bytes() for name in written} == written
            assert not (root / "old").exists()
        assert snapshot(root) == before
        assert (root / "link").is_symlink() and not (root / "new").exists()
        with pytest.raises(ValueError, match="not in the copy"), scratch.copy.changed({root / "../x": b""}):
            pass
    assert os.listdir(outside) == ["kept"] and (outside / "kept").read_text() == "kept"
