import argparse
import os

from gatewright.errors import UsageError
from gatewright.text.terminal import printable
from gatewright.workflow.checking import profile
from gatewright.workflow.feature import evidence, notes, verbs
from gatewright.workflow.feature.model import Feature, feature_store, features
from gatewright.workflow.feature.numbering import next_number
from gatewright.workflow.integrity import require_person
from gatewright.workflow.place import Place
from gatewright.workflow.store import Json

_VERBS = {
    "approve": "approve the current stop (a person only)",
    "back": "reopen the previous stop (a person only)",
    "abort": "end the feature, keeping its documents (a person only)",
    "checks": "run the profile's checks, and record them against the tree",
    "log": "show who approved what",
    "number": "print the next free spec number",
}


def configure(parser: argparse.ArgumentParser) -> None:
    subparsers = parser.add_subparsers(dest="verb", metavar="VERB", required=True)
    for verb, summary in _VERBS.items():
        command = subparsers.add_parser(verb, help=summary)
        if verb == "approve":
            command.add_argument("anyway", nargs="?", choices=["anyway"], help="overrule a missing or failing document")
        if verb == "checks":
            command.add_argument(
                "--timeout", type=float, default=3600, metavar="SECONDS", help="default: an hour in all"
            )
        if verb != "number":
            command.add_argument("--name", metavar="SLUG", help="which feature, if several are running")


def run(args: argparse.Namespace) -> int:
    place = Place(os.getcwd())
    if args.verb == "number":
        root, config = profile(place)
        print(next_number(place, os.path.relpath(root / config.specs, place.top)))
        return 0
    feature = _chosen(place, args.name, may_be_over=args.verb == "log")
    if args.verb == "log":
        for entry in feature.record["log"]:
            anyway = " anyway" if entry.get("overruled") else ""
            print(printable(f"{entry['at']} {entry['event']} {entry.get('step', feature.slug)}{anyway}: {entry['by']}"))
        return 0
    if args.verb == "checks":
        results = evidence.run_checks(feature, args.timeout, _print_result)
        print(printable(evidence.summary(feature)))
        return 0 if all(result["status"] == 0 for result in results) else 1
    by = require_person(f"/feature {args.verb}")
    if args.verb == "approve":
        feature = verbs.approve(feature, by, anyway=bool(args.anyway), command="gatewright feature")
        if strays := feature.record["log"][-1]["strays"]:
            print(printable(notes.stray_warning(strays)))
    else:
        feature = (verbs.back if args.verb == "back" else verbs.abort)(feature, by)
    print(printable("\n".join(notes.overview(feature))))
    return 0


def _chosen(place: Place, name: str | None, may_be_over: bool) -> Feature:
    stored = features(place, feature_store(place).read())
    running = [feature for feature in stored if feature.is_running] or (stored[-1:] if may_be_over else [])
    own = [feature for feature in running if feature.record["session"] == os.environ.get("CLAUDE_CODE_SESSION_ID")]
    chosen = [feature for feature in stored if feature.slug == name] if name else own or running
    if len(chosen) > 1:
        raise UsageError(f"Say which with --name: {', '.join(feature.slug for feature in chosen)}.")
    if not chosen:
        raise UsageError(f"There is no feature {name}." if name else "No feature is running here.")
    return chosen[0]


def _print_result(result: Json) -> None:
    print(printable(f"$ {result['command']}\n{result['output'].rstrip()}"), flush=True)
