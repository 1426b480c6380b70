"""Every rule of `lint`, `check` and `attest`. A command loads only the rules that it needs, so few import this."""

import gatewright.attest.rules
import gatewright.documents.rules
import gatewright.lint.rules
import gatewright.lint.rules.setup
import gatewright.lint.rules.workflows
import gatewright.report.policy
import gatewright.report.unreadable  # noqa: F401
from gatewright.report.rules import LOADED, Rule


def all_rules() -> dict[str, Rule]:
    return dict(sorted(LOADED.items()))


def configurable_rule_ids() -> list[str]:
    """Those that gatewright.yaml or a comment can turn off. A change must not exempt itself from `attest`."""
    return [rule.id for rule in all_rules().values() if rule.command != "attest"]
