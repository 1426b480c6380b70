"""Builds the launcher scripts, and the command line with which a host runs the hook.

A plugin's files and a project's are shared between machines, so nothing here that gets committed depends on the
platform: both launchers are always written, and one command line is right in a POSIX shell and in PowerShell.
"""

import json
import re
import shlex
import sys
from collections.abc import Callable, Mapping
from pathlib import Path, PurePath
from typing import Any

from gatewright.hosts.forms import Hooks, system_message
from gatewright.pack import pack_root

_COULD_NOT_RUN = "The Gatewright hook could not run, so no approval is being enforced."
# Only a POSIX shell reads \" as an escape, so for it the <# is inside a string. PowerShell ends the string sooner,
# and skips from <# to #> as a comment. The POSIX shell's own comment begins at that #>.
_EITHER_SHELL = 'echo "\\" >$null <#" >/dev/null; {posix}; exit #>; {powershell}'
# Without these, a clone with autocrlf gets a script that no shell can read.
_GIT_ATTRIBUTES = """\
gatewright text eol=lf
gatewright.cmd text eol=crlf
.gitattributes text eol=lf
"""
_HOST_OR_PREFIX_OPTION = re.compile(r"--(?:host|prefix)=[\w:-]*")
# PowerShell takes typographic single quotes for quotes too.
_POWERSHELL_QUOTE = re.compile("['\u2018-\u201b]")


def launchers(folder: str, runtime: str = "../runtime") -> dict[str, str]:
    """The files of a bin folder, by path. `runtime` is the path from there to the private copy of the tool."""
    templates = pack_root() / "bin"

    shell_script = (templates / "gatewright").read_text(encoding="utf-8")
    shell_script = shell_script.replace("$here/../runtime", f"$here/{runtime}")

    batch_file = (templates / "gatewright.cmd").read_text(encoding="utf-8")
    batch_file = batch_file.replace("..\\runtime", runtime.replace("/", "\\"))
    batch_file = batch_file.replace("\n", "\r\n")

    return {
        f"{folder}/gatewright": shell_script,
        f"{folder}/gatewright.cmd": batch_file,
        f"{folder}/.gitattributes": _GIT_ATTRIBUTES,
    }


def hook_command(
    launcher: str,
    options: list[str],
    *,
    under: str = "",
    looks_upward: bool = False,
    broken: Callable[[str], Mapping[str, Any]] = system_message,
) -> str:
    """A command line that runs the hook in either shell, and prints a warning if it cannot.

    `launcher` is absolute, or relative to the folder in the environment variable `under`, or else relative to the
    working folder. With `looks_upward`, the folders above that one are tried too. `broken` turns the warning's text
    into the answer that this host shows to the user.
    """
    launcher = PurePath(launcher).as_posix()
    posix = _posix_command(launcher, options, under, looks_upward)
    powershell = _powershell_command(launcher, options, under, looks_upward)
    warning = json.dumps(broken(_COULD_NOT_RUN))
    return _EITHER_SHELL.format(
        posix=f"{posix} || echo {shlex.quote(warning)}",
        powershell=f"try {{ {powershell}; if ($LASTEXITCODE) {{ throw }} }} catch {{ {_powershell_quote(warning)} }}",
    )


def _posix_command(launcher: str, options: list[str], under: str, looks_upward: bool) -> str:
    # The launcher is given to /bin/sh, since a file that was committed on Windows is not executable.
    arguments = shlex.join(["hook", *options])
    if looks_upward:
        search = f'until [ -f "$d/{launcher}" ] || [ "$d" = "${{d%/*}}" ]; do d=${{d%/*}}; done'
        search_and_run = f'{search}; /bin/sh "$d/{launcher}" {arguments}'
        if under:
            return f'd="${{{under}}}"; {search_and_run}'
        # Codex runs this in the user's own shell, which may be fish.
        return shlex.join(["/bin/sh", "-c", f'd="${{PWD}}"; {search_and_run}'])
    if under:
        return f'/bin/sh "${{{under}}}/{launcher}" {arguments}'
    return f"/bin/sh {shlex.quote(launcher)} {arguments}"


def _powershell_command(launcher: str, options: list[str], under: str, looks_upward: bool) -> str:
    quoted_options = [_powershell_quote(option) for option in options]
    arguments = " ".join(["hook", *quoted_options])
    batch_file = f"{launcher}.cmd"
    if looks_upward:
        start = "$PWD.Path"
        if under:
            start = f"$env:{under}"
        search = f'while ($d -and -not (Test-Path -LiteralPath "$d/{batch_file}")) {{ $d = Split-Path $d }}'
        return f'$d = {start}; {search}; & "$d/{batch_file}" {arguments}'
    if under:
        return f'& "$env:{under}/{batch_file}" {arguments}'
    return f"& {_powershell_quote(batch_file)} {arguments}"


def _powershell_quote(text: str) -> str:
    """The text as a literal string, in which a quote is escaped by doubling it."""
    escaped = _POWERSHELL_QUOTE.sub(r"\g<0>\g<0>", text)
    return f"'{escaped}'"


def plugin_hooks(command: str) -> Hooks:
    """The events, matchers and time limits of the plugin's own hooks, with this command."""
    hook_file = pack_root() / "hooks" / "hooks.json"
    hooks: Hooks = json.loads(hook_file.read_bytes())["hooks"]
    for groups in hooks.values():
        for group in groups:
            for entry in group["hooks"]:
                entry["command"] = command
    return hooks


def hook_arguments(command: str, launcher: Path) -> list[str]:
    """The process to start in order to try a registered command."""
    if sys.platform != "win32":
        return ["/bin/sh", "-c", command]
    # On Windows each host chooses its own shell, so the launcher is started directly.
    # The command holds each option twice, once for each shell.
    options = dict.fromkeys(_HOST_OR_PREFIX_OPTION.findall(command))
    return launcher_arguments(launcher, "hook", *options)


def launcher_arguments(launcher: Path, *arguments: str) -> list[str]:
    """The process to start in order to run a launcher on this platform."""
    if sys.platform == "win32":
        return [f"{launcher}.cmd", *arguments]
    return ["/bin/sh", str(launcher), *arguments]
