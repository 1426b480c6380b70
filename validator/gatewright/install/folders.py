"""Where each host keeps its files, and where ours go among them."""

import os
from pathlib import Path

from gatewright.install.manifest import OWN_FOLDER

LAUNCHER = f"{OWN_FOLDER}/bin/gatewright"
RUNTIME = f"{OWN_FOLDER}/runtime"
PROJECT_FOLDERS = {"claude-code": ".claude", "codex": ".codex", "gemini": ".gemini", "opencode": ".opencode"}
INSTALLABLE_HOSTS = tuple(PROJECT_FOLDERS)


def host_folder(host: str, project: Path | None) -> Path:
    if project:
        return project.absolute() / PROJECT_FOLDERS[host]
    home = Path.home()
    folders = {
        "claude-code": _named("CLAUDE_CONFIG_DIR", home / ".claude"),
        "codex": _named("CODEX_HOME", home / ".codex"),
        "gemini": _named("GEMINI_CLI_HOME", home) / ".gemini",
        "opencode": _named("OPENCODE_CONFIG_DIR", _named("XDG_CONFIG_HOME", home / ".config") / "opencode"),
    }
    return folders[host].expanduser().absolute()


def _named(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default)
