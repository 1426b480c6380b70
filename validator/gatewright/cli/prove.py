import argparse
from pathlib import Path

from gatewright.documents.proofs import proofs, unproved_apart
from gatewright.documents.proving import prove
from gatewright.documents.run import open_document
from gatewright.errors import NothingToCheckError
from gatewright.text.terminal import counted, printable
from gatewright.workflow.evidence.kinds.proofs import has_proofs_of, run_proofs
from gatewright.workflow.state.runs import run_of_document


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("document", metavar="DOCUMENT")
    parser.add_argument("--timeout", type=float, default=300, metavar="SECONDS", help="for each command (default: 300)")
    parser.add_argument("--root", type=Path, metavar="DIR", help="the project (default: the document's repository)")


def run(args: argparse.Namespace) -> int:
    document = open_document(args.document, args.root)
    written = proofs(document)
    if not written:
        raise NothingToCheckError(f"{args.document} has no proofs. Add a Proofs section, with a heading for each.")

    unproved = [proof for proof in written if proof.unproved]
    for proof in unproved:
        _say(f"no proof: {proof.title} (UNPROVED: {proof.unproved})")

    owning_run = None
    if not args.root:
        owning_run = run_of_document(args.document, has_proofs_of)
    if owning_run:
        verdicts = run_proofs(owning_run, _say, args.timeout)
    else:
        verdicts = prove(document, _say, args.timeout)

    held = [verdict for verdict in verdicts if verdict.holds]
    _say(f"{len(held)} of {counted(len(verdicts), 'proof')} held{unproved_apart(len(unproved))}.")
    return 0 if len(held) == len(verdicts) else 1


def _say(line: str) -> None:
    print(printable(line), flush=True)
