import argparse
from pathlib import Path

from gatewright.cli import console
from gatewright.documents.proofs import proofs, unproved_apart
from gatewright.documents.proving import prove
from gatewright.documents.run import open_document
from gatewright.errors import NothingToCheckError
from gatewright.text.terminal import counted
from gatewright.workflow.evidence.kinds.proofs import has_proofs_of, run_proofs
from gatewright.workflow.state.runs import run_of_document


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("document", metavar="DOCUMENT", help="a Markdown file with a Proofs section")
    parser.add_argument("--timeout", type=float, default=300, metavar="SECONDS", help="for each command (default: 300)")
    parser.add_argument("--root", type=Path, metavar="DIR", help="the project (default: the document's repository)")


def run(args: argparse.Namespace) -> int:
    document = open_document(args.document, args.root)
    written = proofs(document)
    if not written:
        raise NothingToCheckError(f"{args.document} has no proofs. Add a Proofs section, with a heading for each.")

    unproved = [proof for proof in written if proof.unproved]
    for proof in unproved:
        console.say(f"no proof: {proof.title} (UNPROVED: {proof.unproved})")

    owning_run = None
    if not args.root:
        owning_run = run_of_document(args.document, has_proofs_of)
    with console.progress("Running the proofs in a copy of the project"):
        if owning_run:
            verdicts = run_proofs(owning_run, console.say, args.timeout)
        else:
            verdicts = prove(document, console.say, args.timeout)

    held = [verdict for verdict in verdicts if verdict.holds]
    have_all_held = len(held) == len(verdicts)
    outcome = f"{len(held)} of {counted(len(verdicts), 'proof')} held{unproved_apart(len(unproved))}."
    console.say_outcome(outcome, is_good=have_all_held)
    return 0 if have_all_held else 1
