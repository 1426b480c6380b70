import argparse
import os
from contextlib import suppress
from pathlib import Path

from gatewright.cli import console
from gatewright.errors import DamagedError, RefusedError
from gatewright.git import git
from gatewright.text.terminal import one_line
from gatewright.workflow.actor import require_person
from gatewright.workflow.artifacts import preview, promotion, provenance, verdicts
from gatewright.workflow.artifacts.content import Artifact, frozen_folder, load_frozen
from gatewright.workflow.artifacts.destination import Destination
from gatewright.workflow.checking import profile_root
from gatewright.workflow.engine.record_file import git_identity
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store


def configure(parser: argparse.ArgumentParser) -> None:
    verbs = parser.add_subparsers(title="verbs", dest="verb", metavar="VERB", required=True)

    build = verbs.add_parser("build", help="freeze a new skill or agent under an id")
    build.add_argument("source", type=Path, metavar="FOLDER", help="the folder with its files")
    build.set_defaults(function=_build)

    listing = verbs.add_parser("list", help="show what is installed in this project, and who approved it")
    listing.set_defaults(function=_list)

    inspect = verbs.add_parser("inspect", help="show its files, capabilities and verdicts")
    inspect.add_argument("id", metavar="ID", help="as `gatewright status` or `artifact list` shows it")
    inspect.set_defaults(function=_inspect)

    install = verbs.add_parser("install", help="install it in this project, or update it, if the evidence allows")
    install.add_argument("id", metavar="ID", help="as `gatewright status` or `artifact list` shows it")
    install.add_argument("--request", metavar="REQUEST", help="the request that the person approved")
    install.set_defaults(function=_install)

    approve = verbs.add_parser("approve", help="grant a request to install (a person only)")
    approve.add_argument("request", nargs="?", default="", metavar="REQUEST", help="default: the one that waits")
    approve.set_defaults(function=_approve)

    rollback = verbs.add_parser("rollback", help="remove what install added, and restore what it replaced")
    rollback.add_argument("id", metavar="ID", help="as `gatewright status` or `artifact list` shows it")
    rollback.set_defaults(function=_roll_back)


def run(args: argparse.Namespace) -> int:
    for line in args.function(Repository(os.getcwd()), args):
        console.say(one_line(line))
    return 0


def _build(repository: Repository, args: argparse.Namespace) -> list[str]:
    return _description(repository, promotion.build(repository, args.source))


def _list(repository: Repository, args: argparse.Namespace) -> list[str]:
    target = str(_target(repository))
    lines = [provenance.summary_of(target, kind, name) for kind, name in provenance.names_in(target)]
    return lines or [f"/orchestrate has installed no agent or skill in {target}."]


def _inspect(repository: Repository, args: argparse.Namespace) -> list[str]:
    found = _from_another_clone(repository, args.id)
    if found:
        return [
            provenance.summary(found),
            f"Installed by another clone in {_target(repository)}",
            *(f"  {name}" for name in found.files),
            f"Declares: {', '.join(found.capabilities) or 'nothing'}",
        ]
    promotion.stored_data(store.read(repository), args.id)  # this refuses an id that is not known
    return _description(repository, load_frozen(repository, args.id))


def _install(repository: Repository, args: argparse.Namespace) -> list[str]:
    paths = promotion.install(repository, args.id, args.request, _target(repository))
    lines = [f"Installed {path}" for path in paths]
    lines.append("The agent sees it from the next turn. It is ready once its smoke test passes.")
    if git(repository.top, "check-ignore", "--", *map(str, paths)):
        return [*lines, "Git ignores some of these files, so no other clone will have them or the verdicts."]
    return [*lines, "Commit these files together then, so that other clones have the verdicts and can update it."]


def _approve(repository: Repository, args: argparse.Namespace) -> list[str]:
    person = require_person(f"/orchestrate approve {args.request}".strip())
    identity = git_identity(repository)
    with store.transaction(repository) as state:
        request_id, artifact_id = promotion.approve(repository, state, args.request, person, identity)
    lead, *facts = preview.approved_request(repository, state, request_id, artifact_id)
    return [f"Approved {lead}", *facts]


def _roll_back(repository: Repository, args: argparse.Namespace) -> list[str]:
    if _from_another_clone(repository, args.id):
        raise RefusedError(f"{args.id} was installed by another clone. Revert the commit that brought it.")
    restored, kept = promotion.roll_back(repository, args.id)
    lead = f"Rolled back {args.id}, and restored {restored}." if restored else f"Rolled back {args.id}."
    return [lead, *(f"Kept {path}, which has been changed." for path in kept)]


def _target(repository: Repository) -> Path:
    return profile_root(repository) / ".claude"


def _from_another_clone(repository: Repository, artifact_id: str) -> provenance.Provenance | None:
    if artifact_id in store.read(repository).artifacts:
        return None
    target = str(_target(repository))
    for kind, name in provenance.names_in(target):
        with suppress(DamagedError):  # `list` reports that, and it may be another artifact's
            found = provenance.read(target, kind, name)
            if found and found.id == artifact_id:
                return found
    return None


def _description(repository: Repository, artifact: Artifact) -> list[str]:
    state = store.read(repository)
    used = sorted({use.capability for use in artifact.used})
    lines = [
        verdicts.status_line(artifact.id, promotion.stored_data(state, artifact.id)),
        f"Frozen in {frozen_folder(repository, artifact.id)}",
        *(f"  {name} ({len(content)} bytes)" for name, content in artifact.files.items()),
        f"Declares: {', '.join(artifact.declared) or 'nothing'}",
        f"Appears to use: {', '.join(used) or 'nothing'}",
        *(f"  {use.capability}: {use.where}" for use in artifact.used),
    ]
    # All that would refuse it later is said now, before anyone has spent time on judging it.
    problems = promotion.content_problems(artifact)
    destination = Destination(artifact, _target(repository), state)
    if destination.earlier_id == artifact.id:
        lines.append("It is installed already.")
    else:
        problems += destination.problems()
        if destination.earlier_id:
            lines.append(f"It is an update of the installed {destination.earlier_id}.")
    return lines + [f"Cannot be installed. {problem}" for problem in problems]
