"""Every rule fires on its own bad example, and not on its look-alike."""

import pytest

from gatewright import api
from gatewright.catalogue import all_rules
from gatewright.report.rules import BASE
from support.files import commit, write

# The examples of attest's rules are histories, which test_attest.py plays.
OF_FILES = {name: rule for name, rule in all_rules().items() if rule.command != "attest"}


def fired(project, rule, example):
    old = {name.removeprefix(f"{BASE}/"): text for name, text in example.items() if name.startswith(BASE)}
    base = commit(write(project, old))
    new = {name: text.replace(BASE, base) for name, text in example.items() if not name.startswith(BASE)}
    write(project, {name: text.encode("utf-8", "surrogateescape") for name, text in new.items()})
    if rule.command == "lint":
        return api.lint(hosts=rule.hosts, base=base if old else None).findings
    return api.check(next(iter(example))).findings


@pytest.mark.parametrize("rule", OF_FILES.values(), ids=OF_FILES)
def test_bad_example_fires(project, rule):
    own = [finding for finding in fired(project, rule, rule.bad) if finding.rule == rule.id]
    assert next(iter(rule.bad)) in [finding.path for finding in own]
    assert all(finding.message and finding.help for finding in own)


@pytest.mark.parametrize("rule", OF_FILES.values(), ids=OF_FILES)
def test_good_example_is_clean(project, rule):
    assert fired(project, rule, rule.good) == []


def test_explain_shows_both_examples(cli):
    shown = cli("explain", "value-cut-by-comment").out
    assert "Posts notes to #releases." in shown and "issue#4" in shown


def test_explain_lists_rules_and_suggests_one(cli):
    assert len(cli("explain").out.splitlines()) == len(all_rules())
    outcome = cli("explain", "broken-lnik")
    assert outcome.status == 2 and "`broken-link`" in outcome.err
