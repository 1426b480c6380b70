"""The rule that a proof is well formed. Whether it holds is for `gatewright prove` to say."""

from collections.abc import Iterator

from gatewright.documents.document import Document
from gatewright.documents.proofs import proofs
from gatewright.documents.rules.examples import specimen
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule

_LAST_LINE = "- AC1: Two notes give two files.\n"
_PROOF = f"{_LAST_LINE}## Proofs\n### AC1: Two files\n- TEST: `pytest`\n"

MALFORMED = Rule(
    "proof-malformed",
    "error",
    "A proof cannot be run. Under a heading that begins with its claims, it needs a TEST and a break, or UNPROVED.",
    bad=specimen("blueprint", _LAST_LINE, _PROOF),
    good=specimen("blueprint", _LAST_LINE, f"{_PROOF}```diff\n--- export.py\n-    write(note)\n+    pass\n```\n"),
    command="check",
)


def check(document: Document) -> Iterator[Finding]:
    for proof in proofs(document):
        if proof.fault:
            problem, _, help = proof.fault.rpartition(". ")
            yield MALFORMED.at(document.source, proof.offset, f"This proof cannot be run. {problem}.", help)
