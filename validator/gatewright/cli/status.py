import argparse
import os

from gatewright.text.terminal import printable
from gatewright.workflow.feature import evidence, notes
from gatewright.workflow.feature.model import CODE, TESTS, feature_store, features
from gatewright.workflow.orchestrate.model import orchestration_store
from gatewright.workflow.orchestrate.notes import overview
from gatewright.workflow.place import Place


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="also what has ended")


def run(args: argparse.Namespace) -> int:
    place, lines = Place(os.getcwd()), []
    stored = features(place, feature_store(place).read())
    for feature in stored:
        if feature.is_running or args.all or feature is stored[-1]:
            lines += notes.overview(feature)
        if feature.is_running and (strays := evidence.strays(feature)):
            lines.append(notes.stray_warning(strays))
        if feature.is_running and feature.step in (CODE, TESTS):
            lines.append(evidence.summary(feature))
    state = orchestration_store(place).read()
    runs = list(state["runs"].values())
    for each in runs:
        if each["status"] == "running" or args.all or each is runs[-1]:
            lines += overview(each, state)
    print(printable("\n".join(lines) or "No workflow is running here."))
    return 0
