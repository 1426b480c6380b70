"""`gatewright install`: puts the pack and its hook in a host's folder."""

import argparse
from pathlib import Path

from gatewright.cli import console
from gatewright.cli.interruption import clearing_up_on_signals
from gatewright.hosts import DEFAULT_HOST, HOST_TITLES, HOSTS, Host
from gatewright.install.doctor import copies_left, quick_trial
from gatewright.install.folders import INSTALLABLE_HOSTS, LAUNCHER, manifest_path
from gatewright.install.installer import Changes, install
from gatewright.text.terminal import counted, one_line
from gatewright.workflow_registry import HELD, WATCHED, WITH_STOPS


def configure(parser: argparse.ArgumentParser) -> None:
    about_host = "the coding agent; repeatable (default: claude-code)"
    parser.add_argument("--project", type=Path, metavar="DIR", help="for this project only, and not for all of yours")
    parser.add_argument("--host", action="append", choices=INSTALLABLE_HOSTS, help=about_host)
    parser.add_argument("--prefix", metavar="TEXT", help="put this before every name, as in /gw-plan")
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")


@clearing_up_on_signals()
def run(args: argparse.Namespace) -> int:
    hosts = selected_hosts(args)
    # Every host is planned first, so that a clash in any one's folder stops the run before anything is touched.
    plans = {host: install(host, args.project, args.prefix, dry_run=True) for host in hosts}
    if args.dry_run:
        for host, plan in plans.items():
            _print_report(host, args.project, plan, dry_run=True)
        return 0

    status = 0
    for host in hosts:
        with console.progress(f"Installing for {HOST_TITLES[host]}"):
            changes = install(host, args.project, args.prefix)
        _print_report(host, args.project, changes, dry_run=False)
        with console.progress("Trying the hook"):
            faults = quick_trial(host, args.project)
        for fault in faults:
            console.say(f"FAILED {one_line(fault)}")
        if faults:
            status = 1
        else:
            console.say("In a quick trial the hook denied an edit before approval. `gatewright doctor` checks more.")
    for warning in copies_left(args.project):
        console.say(one_line(warning))
    return status


def selected_hosts(args: argparse.Namespace) -> list[str]:
    """The hosts that --host names, each once, or else the default one."""
    if not args.host:
        return [DEFAULT_HOST]
    return list(dict.fromkeys(args.host))


def print_details(changes: Changes, dry_run: bool) -> None:
    """List the files that the user should know about, which in a dry run is every one that would change."""
    if dry_run:
        for name in changes.written:
            console.say(f"  write {one_line(name)}")
        for name in changes.removed:
            console.say(f"  remove {one_line(name)}")
    for name in changes.settings:
        verb = "edit" if dry_run else "edited"
        console.say(f"  {verb} {one_line(name)}, where only Gatewright's hook changes")
    for name in changes.kept:
        console.say(f"  kept {one_line(name)}, which you have changed")
    if changes.copied:
        manifest = one_line(str(manifest_path(changes.root)))
        names = one_line(", ".join(changes.copied))
        verb = "would be" if dry_run else "has been"
        console.say(
            f"{manifest} contained a copy of {names}, which {verb} removed. "
            "If the manifest was ever staged, committed or shared, replace any token that was in that file."
        )


def _print_report(host: str, project: Path | None, changes: Changes, *, dry_run: bool) -> None:
    where = f"for {HOST_TITLES[host]} in {one_line(str(changes.root))}"
    if dry_run:
        console.say(f"Would install {where}.")
    elif changes.written or changes.removed or changes.settings or changes.has_new_tool:
        written = counted(len(changes.written), "file")
        console.say(f"Installed {where}: {written} written, {len(changes.removed)} removed.")
    else:
        console.say(f"Already up to date {where}.")
    print_details(changes, dry_run)
    _print_next_steps(HOSTS[host], project, changes)


def _print_next_steps(host: Host, project: Path | None, changes: Changes) -> None:
    prefix = changes.prefix
    if host.name == DEFAULT_HOST and not prefix:
        console.say("/plan now hides Claude Code's built-in /plan. For plan mode, press Shift+Tab or start with")
        console.say("`claude --permission-mode plan`. To keep the built-in, install with --prefix gw-.")

    commands = ", ".join(host.as_typed(prefix + workflow) for workflow in (*WATCHED, *HELD))
    console.say(f"Start a new conversation and type one of {commands}.")
    if host.name != DEFAULT_HOST:
        _print_host_limits(host, prefix)
    elif project and not (project / ".git").exists():
        console.say(
            "Start Claude Code in this very folder. It is not the top of a git repository, so below it no hook runs."
        )

    console.say(f"The hook runs its own copy of the tool, {one_line(str(changes.root / LAUNCHER))}")
    console.say("If the Python that it was installed with is upgraded or removed, run `gatewright install` again.")


def _print_host_limits(host: Host, prefix: str) -> None:
    """Say which stops hold on a host other than Claude Code, and what the user must do for that."""
    held = ", ".join(host.as_typed(prefix + workflow) for workflow in WITH_STOPS)
    orchestrate = host.as_typed(prefix + "orchestrate")
    caveat = ""
    if not host.proves_typing:
        caveat = ", but cannot prove who typed an approval, so count them as advisory"
    console.say(
        f"A hook enforces the approvals of {held}{caveat}. Those of {orchestrate} are advisory: nothing enforces them."
    )

    if host.condition:
        console.say(host.condition)
    advice = host.forms.advice.format(feature=prefix + "feature")
    if advice:
        console.say(advice)
