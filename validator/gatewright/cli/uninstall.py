"""`gatewright uninstall`: removes what `install` added. It takes the same options."""

import argparse
from pathlib import Path

from gatewright.cli import console
from gatewright.cli.install import configure, print_details, selected_hosts
from gatewright.cli.interruption import clearing_up_on_signals
from gatewright.hosts import DEFAULT_HOST, HOST_TITLES
from gatewright.install.folders import INSTALLABLE_HOSTS, host_folder, manifest_path
from gatewright.install.installer import uninstall
from gatewright.text.terminal import counted, one_line

__all__ = ["configure", "run"]


@clearing_up_on_signals()
def run(args: argparse.Namespace) -> int:
    for host in selected_hosts(args):
        folder = one_line(str(host_folder(host, args.project)))
        changes = uninstall(host, args.project, dry_run=args.dry_run)
        if changes is None:
            console.say(f"Gatewright is not installed in {folder}.")
            continue
        files = counted(len(changes.removed), "file")
        if args.dry_run:
            console.say(f"Would remove {files} from {folder}.")
        else:
            console.say(f"Removed {files} from {folder}.")
        print_details(changes, args.dry_run)
    if not args.host:
        _print_remaining_hosts(args.project)
    return 0


def _print_remaining_hosts(project: Path | None) -> None:
    for host in INSTALLABLE_HOSTS:
        if host != DEFAULT_HOST and manifest_path(host_folder(host, project)).exists():
            console.say(f"It is still installed for {HOST_TITLES[host]}: add --host {host}.")
