"""The tables of verbs and of kinds of evidence: each entry loads, and a new one is closed to the agent."""

import pkgutil

import pytest

from gatewright.workflow.commands import verbs
from gatewright.workflow.evidence import kinds
from gatewright.workflow.evidence.base import EvidenceKind
from gatewright.workflow.evidence.registry import KINDS
from gatewright.workflow.model import ShapeError
from support.sample_feature import START


@pytest.fixture
def add_verb(monkeypatch):
    """Adds `feature waive` to the table. Returns the requests that its function has been given."""

    def add(**options):
        verb, requests = verbs.Verb("waive", "stops", "waive the stop", **options), []
        monkeypatch.setattr(verbs, "_TABLE", (*verbs._TABLE, verb))
        monkeypatch.setitem(verbs.VERBS, verb.name, verb)
        monkeypatch.setattr("gatewright.workflow.commands.stops.waive", requests.append, raising=False)
        return requests

    return add


def test_a_new_verb_is_the_persons(hook, cli, add_verb):
    hook.type(START)
    requests = add_verb()
    assert "only the person" in hook.refusal("Bash", command="gatewright feature waive")
    assert "only the person" in hook.refusal("CronCreate", prompt="/feature waive")
    assert "Only a person" in cli("feature", "waive").err and requests == []
    hook.type("/feature waive")
    assert len(requests) == 1


def test_a_verb_is_open_to_the_agent_if_its_entry_says_so(hook, cli, add_verb):
    hook.type(START)
    requests = add_verb(open_to_agent=True)
    assert hook.refusal("Bash", command="gatewright feature waive") == ""
    assert cli("feature", "waive").status == 0 and len(requests) == 1


def test_every_verb_has_its_function():
    assert [verbs.function_of(verb).__name__ for verb in verbs.VERBS.values()] == list(verbs.VERBS)


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_checks_the_shape_of_its_part_of_a_record(name):
    with pytest.raises(ShapeError):
        KINDS[name].from_record({"results": "all passed"})


def test_every_file_of_evidence_is_a_registered_kind():
    files = {module.name.replace("_", "-") for module in pkgutil.iter_modules(kinds.__path__)}
    assert files == {name for name, kind in KINDS.items() if isinstance(kind, EvidenceKind)}
