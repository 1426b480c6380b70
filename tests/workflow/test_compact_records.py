"""A record's short form says all that its long form does."""

import json
from pathlib import Path

import pytest

from gatewright.workflow.records.compacting import compacted, expanded
from gatewright.workflow.records.layout import as_text
from gatewright.workflow.records.reading import BadRecordError, parse_record
from support import sample_bug as bug
from support.files import git

FILES = {"results": "100644 1", 'a "b",\n.py': "100644 2", "gone.py": "absent"}
RECORD = {
    "gatewright-record": 3,
    "workflow": "feature",
    "name": "export",
    "status": "running",
    "root": ".",
    "stops": [{"name": "brief"}, {"name": "spec"}],
    "documents": {},
    "files": FILES,
    "edits": {"results": {"before": "100644 0", "hunks": ["-a +b"]}, "gone.py": {"before": "100644 3"}},
    "notes": [],
}


@pytest.mark.parametrize(
    ("seen", "is_repeated"),
    [
        ({}, False),
        ({"files": FILES}, False),
        ({"files": {"gone.py": "absent"}, "written-later": ["results", 'a "b",\n.py']}, False),
        ({"files": {}}, True),
        ({"files": FILES | {"results": "another version"}}, True),
        ({"files": FILES | {"dropped.py": "another version"}}, True),
    ],
)
def test_nothing_is_lost(seen, is_repeated):
    record = RECORD | {"evidence": {"checks": {"results": [{"command": "a", "passed": True}] * 9, **seen}}}
    short = json.loads(as_text(compacted(record)))
    assert expanded(short) == record and ("files" in short["evidence"]["checks"]) == is_repeated
    assert short.keys().isdisjoint({"root", "documents", "edits", "notes"})


@pytest.mark.parametrize(
    "damage",
    [{"files": {"a.py": {}}}, {"files": {"a.py": 1}}, {"evidence": {"other": {"saw": "", "written-later": 1}}}],
)
def test_a_short_form_that_is_damaged_is_reported(damage):
    short = compacted(RECORD | {"evidence": {}}) | damage
    with pytest.raises(BadRecordError, match="is damaged"):
        parse_record("record.json", json.dumps(short).encode())


def test_a_record_is_short_and_its_evidence_does_not_vouch_for_files_from_another(hook, notes, cli):
    git(notes, "switch", "-c", "work")
    bug.reproduce(hook)
    bug.fix(hook)
    hook.type("/bugfix approve")
    first = Path(bug.RECORD).read_text()
    assert len(first.splitlines()) <= 25 and first.count("notes/store.py") == 1
    [run] = json.loads(cli("attest", "--format", "json").out)["runs"]
    assert run["evidence"]["checks"]["files"] == run["files"] and list(run["edits"]) == ["notes/store.py"]

    with open("notes/store.py", "a") as file:
        file.write("# Late\n")
    assert "is finished" in hook.type("/bugfix approve") and cli("attest").status == 0
    mixed = json.loads(Path(bug.RECORD).read_text()) | {"evidence": json.loads(first)["evidence"]}
    Path(bug.RECORD).write_text(json.dumps(mixed))
    assert "notes/store.py: error [work-changed]" in cli("attest").out
    assert "is finished" in hook.type("/bugfix approve") and cli("attest").status == 0
