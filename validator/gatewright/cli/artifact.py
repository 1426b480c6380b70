import argparse
import os
from pathlib import Path

from gatewright.text.terminal import one_line
from gatewright.workflow.actor import require_person
from gatewright.workflow.artifacts import promotion, verdicts
from gatewright.workflow.artifacts.content import Artifact, frozen_folder, load_frozen
from gatewright.workflow.checking import profile_root
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store


def configure(parser: argparse.ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", metavar="VERB", required=True)

    build = verbs.add_parser("build", help="freeze a new skill or agent under an id")
    build.add_argument("source", type=Path, metavar="FOLDER")
    build.set_defaults(function=_build)

    inspect = verbs.add_parser("inspect", help="show its files, capabilities and verdicts")
    inspect.add_argument("id", metavar="ID")
    inspect.set_defaults(function=_inspect)

    install = verbs.add_parser("install", help="install it in this project, if the evidence allows")
    install.add_argument("id", metavar="ID")
    install.add_argument("--request", metavar="REQUEST", help="the request that the person approved")
    install.set_defaults(function=_install)

    approve = verbs.add_parser("approve", help="grant a request to install (a person only)")
    approve.add_argument("request", metavar="REQUEST")
    approve.set_defaults(function=_approve)

    rollback = verbs.add_parser("rollback", help="remove what install added")
    rollback.add_argument("id", metavar="ID")
    rollback.set_defaults(function=_roll_back)


def run(args: argparse.Namespace) -> int:
    for line in args.function(Repository(os.getcwd()), args):
        print(one_line(line))
    return 0


def _build(repository: Repository, args: argparse.Namespace) -> list[str]:
    return _description(repository, promotion.build(repository, args.source))


def _inspect(repository: Repository, args: argparse.Namespace) -> list[str]:
    promotion.stored_data(store.read(repository), args.id)  # this refuses an id that is not known
    return _description(repository, load_frozen(repository, args.id))


def _install(repository: Repository, args: argparse.Namespace) -> list[str]:
    paths = promotion.install(repository, args.id, args.request, profile_root(repository) / ".claude")
    lines = [f"Installed {path}" for path in paths]
    return [*lines, "The host sees it from the next turn. It is ready once its smoke test passes."]


def _approve(repository: Repository, args: argparse.Namespace) -> list[str]:
    person = require_person(f"/orchestrate approve {args.request}")
    with store.transaction(repository) as state:
        artifact_id = verdicts.approve_request(state, args.request, person.name)
    return [f"Approved {args.request}, to install {artifact_id}."]


def _roll_back(repository: Repository, args: argparse.Namespace) -> list[str]:
    kept = promotion.roll_back(repository, args.id)
    return [f"Rolled back {args.id}.", *(f"Kept {path}, which has been changed." for path in kept)]


def _description(repository: Repository, artifact: Artifact) -> list[str]:
    data = promotion.stored_data(store.read(repository), artifact.id)
    used = sorted({use.capability for use in artifact.used})
    return [
        verdicts.status_line(artifact.id, data),
        f"Frozen in {frozen_folder(repository, artifact.id)}",
        *(f"  {name} ({len(content)} bytes)" for name, content in artifact.files.items()),
        f"Declares: {', '.join(artifact.declared) or 'nothing'}",
        f"Appears to use: {', '.join(used) or 'nothing'}",
        *(f"  {use.capability}: {use.where}" for use in artifact.used),
        *(f"Cannot be installed. {problem}" for problem in promotion.content_problems(artifact)),
    ]
