"""What an agent writes to carry out the sample project's blueprint."""

from pathlib import Path

from support.files import write
from support.sample_feature import PROOFS, STEPS

PLAN = "plans/export-notes.md"
START = f"/implement {PLAN}"
ADDED = f"\n## Departures\n\n- Names keep their case.\n\n{PROOFS.replace('1, 2', 'AC1, AC2')}"
ADDED += "\n### AC3: Help\n\n- UNPROVED: argparse's own behaviour\n"


def build(cli):
    write(Path.cwd(), STEPS["code"])
    assert cli("verify", PLAN).status == 0
    write(Path.cwd(), {PLAN: Path(PLAN).read_text() + ADDED})
