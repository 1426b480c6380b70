"""Repeats the checks and the proofs, which is the only part of `attest` that does not rest on the record."""

import os

from gatewright.activity import doing
from gatewright.attest.judging import Attestation
from gatewright.attest.rules import RERUN_FAILED
from gatewright.config import nearest_config
from gatewright.documents.proving import prove
from gatewright.documents.run import open_document
from gatewright.errors import GatewrightError
from gatewright.running import run_command
from gatewright.workflow.evidence.base import Printer
from gatewright.workflow.evidence.kinds import checks

_LINES_SHOWN = 20


def rerun(result: Attestation, say: Printer, seconds: float) -> None:
    result.was_rerun = True
    already_run = set()
    for run in result.runs:
        root = os.path.normpath(os.path.join(result.repository.top, run.record.root))
        for command in nearest_config(root).checks + checks.recorded_commands(run.evidence):
            if (root, command) in already_run:
                continue
            already_run.add((root, command))
            say(f"$ {command}")
            with doing(f"Running {command}"):
                outcome = run_command(command, root, seconds)
            if outcome.status != 0:
                say("\n".join(outcome.output.splitlines()[-_LINES_SHOWN:]))
                result.add_error(run.path, RERUN_FAILED, f"The check `{command}` fails.", "Run it to see why.")
        for name in run.record.documents:
            _rerun_proofs(result, name, say, seconds)


def _rerun_proofs(result: Attestation, name: str, say: Printer, seconds: float) -> None:
    try:
        verdicts = prove(open_document(os.path.join(result.repository.top, name)), say, seconds)
    except GatewrightError as error:
        result.add_error(name, RERUN_FAILED, f"Its proofs cannot be run: {error}", "Restore the document.")
        return
    for verdict in verdicts:
        if not verdict.holds:
            result.add_error(name, RERUN_FAILED, f"The proof “{verdict.proof.title}” does not hold.", verdict.reason)
