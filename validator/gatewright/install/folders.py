"""Where each host keeps its files, and where ours go among them."""

from pathlib import Path

from gatewright.hosts import HOSTS

INSTALLABLE_HOSTS = tuple(HOSTS)

# These are relative to the host's folder.
OWN_FOLDER = "gatewright"
LAUNCHER = f"{OWN_FOLDER}/bin/gatewright"
RUNTIME = f"{OWN_FOLDER}/runtime"
HOOKS_PLUGIN = "skills/gatewright-hooks"


def host_folder(host: str, project: Path | None) -> Path:
    """The host's folder in a project, such as .claude, or the user's own if there is no project."""
    if project:
        return (project / HOSTS[host].project_folder).absolute()
    return Path(HOSTS[host].user_folder()).absolute()


def manifest_path(root: Path) -> Path:
    """Where the manifest is kept in the host's folder `root`."""
    return root / OWN_FOLDER / "manifest.json"
