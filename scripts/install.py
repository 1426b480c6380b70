"""Installs Gatewright from this clone with nothing but Python: the tool in an environment of its own, then the pack.

Its arguments go to `gatewright install`, and with --tool-only that is not run.
It uses no newer syntax, so that an old Python can say that it is too old.
"""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

CLONE = Path(__file__).resolve().parent.parent
OLDEST_PYTHON = (3, 11)


def main() -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Gatewright needs Python 3.11 or later, and this is {sys.version.split()[0]}. Use a newer one.")
    data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"
    environment = Path(data, "gatewright-tool")
    print(f"Installing the tool and its libraries in {environment}", flush=True)
    tool = install_tool(environment)
    status = 0
    if "--tool-only" not in sys.argv:
        status = subprocess.call([str(tool), "install", *sys.argv[1:]])
    print(f"\n{make_usable(tool)}")
    return status


def install_tool(environment: Path) -> Path:
    programs = environment / "bin"
    suffix = ""
    if os.name == "nt":
        programs = environment / "Scripts"
        suffix = ".exe"
    python = str(programs / f"python{suffix}")

    # An environment outlives the Python that made it only by chance, so it is always made anew.
    make_environment = [sys.executable, "-m", "venv", "--clear", str(environment)]
    pip = [python, "-m", "pip"]
    if subprocess.call(make_environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) != 0:
        # Debian and Ubuntu leave out the part that gives an environment its pip, and may have another pip.
        pip = [sys.executable, "-m", "pip", "--python", python]
        has_pip = subprocess.call([*pip[:3], "--version"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) == 0
        if not has_pip or subprocess.call([*make_environment, "--without-pip"]) != 0:
            sys.exit("This Python cannot make an environment. On Debian or Ubuntu: sudo apt install python3-venv")
    if subprocess.call([*pip, "install", "--quiet", "--disable-pip-version-check", f"{CLONE}[editor]"]) != 0:
        sys.exit("pip could not install the tool, for the reason above. It needs to reach a package index.")
    return programs / f"gatewright{suffix}"


def make_usable(tool: Path) -> str:
    """Link the tool into the user's own programs. Returns what to tell them."""
    if os.name == "nt":
        return f"To use the `gatewright` command, add this folder to your PATH: {tool.parent}"
    link = Path.home() / ".local" / "bin" / "gatewright"
    if not os.path.lexists(link):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(tool)
    if link.resolve() != tool.resolve():
        return f"{link} is another copy, and has been left as it is. The new one is {tool}"
    found = shutil.which("gatewright")
    if found and Path(found).resolve() == tool.resolve():
        return "The `gatewright` command is ready. Run it to see what it can do."
    return (
        "To use the `gatewright` command, run this now, and add it to your shell's start-up file:\n\n"
        f'  export PATH={shlex.quote(str(link.parent))}:"$PATH"'
    )


if __name__ == "__main__":
    sys.exit(main())
