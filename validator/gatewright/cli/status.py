import argparse
import os

from gatewright.text.terminal import printable
from gatewright.workflow.feature import evidence, notes
from gatewright.workflow.feature.model import CODE, TESTS, feature_store, features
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
    print(printable("\n".join(lines) or "No workflow is running here."))
    return 0
