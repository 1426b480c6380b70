"""Finds every installation that applies to a project, and says whether each is sound."""

import os
import shutil
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from gatewright.config import nearest_config
from gatewright.errors import GatewrightError
from gatewright.hosts import DEFAULT_HOST, HOSTS, OTHER_HOSTS
from gatewright.install.client_trial import client_fault
from gatewright.install.folders import HOOKS_PLUGIN, LAUNCHER, RUNTIME, host_folder, manifest_path
from gatewright.install.manifest import load_manifest
from gatewright.install.obstacles import Route, age_fault, obstacles, read_object
from gatewright.install.runtime import import_fault, interpreter_fault
from gatewright.install.settings import registered_commands
from gatewright.install.trials import claude_code_fault, lacks_tool, other_host_fault
from gatewright.lint.rules.workflows import check_workflows
from gatewright.rig.client import Client, find_client

Announce = Callable[[str], None]
"""Tells the user what is about to happen."""

_HOOK_WORKS = "runs, is silent when idle, and denies an edit before approval"


class Result(NamedTuple):
    """One line of the report."""

    is_sound: bool
    text: str


class _Installation(NamedTuple):
    """An installation for one host, in a project or else in the user's folder."""

    host: str
    project: Path | None

    @property
    def root(self) -> Path:
        return host_folder(self.host, self.project)

    @property
    def how_to_reinstall(self) -> str:
        """Words that complete "Run ..."."""
        command = "gatewright install"
        if self.host != DEFAULT_HOST:
            command += f" --host {self.host}"
        if self.project:
            return f"`{command} --project .` in {self.project.absolute()}"
        return f"`{command}` again"


class _Registration(NamedTuple):
    """One way in which Claude Code is told of the hook. `root` is the folder of the plugin or the project."""

    route: Route
    plugin: str
    root: Path

    @property
    def hook_file(self) -> Path:
        if self.route == "project":
            return self.root / ".claude/settings.json"
        return self.root / "hooks/hooks.json"

    @property
    def launcher(self) -> Path:
        if self.route == "project":
            return self.root / ".claude" / LAUNCHER
        return self.root / "bin/gatewright"

    @property
    def description(self) -> str:
        if self.route == "user":
            return "the user's folder"
        if self.route == "project":
            return "this project"
        return f"the plugin {self.plugin}"


def examine(project: Path, start: Path, announce: Announce | None) -> Iterator[Result]:
    """Run every check. `start` is the folder within the project in which the user works.

    A trial in the real client runs the user's own hooks, so it is made only if it can be announced.
    """
    yield from _check_profile(project)

    installations = _find_installations(project)
    for installation in installations:
        yield from _catching_errors(_check_installation(installation))

    registrations = _find_registrations(project)
    for registration in registrations:
        yield from _catching_errors(_check_registration(registration, project))

    if registrations and all(lacks_tool(registration.launcher) for registration in registrations):
        return  # the client could only show the same fault, and would be blamed for it
    if registrations:
        yield from _catching_errors(_check_client(registrations, project, start, announce))
    elif not any(installation.host in OTHER_HOSTS for installation in installations):
        yield _failure("No hook is installed, so no approval is enforced. Run `gatewright install`.")


def quick_trial(host: str, project: Path | None) -> list[str]:
    """What is wrong with the installation that has just been made."""
    results = list(_catching_errors(_check_installation(_Installation(host, project))))
    if host == DEFAULT_HOST:
        registration = _project_registration(project) if project else _user_registration()
        results.extend(_catching_errors(_check_registration(registration, project)))
        fault = age_fault(find_client())
        if fault:
            results.append(_failure(fault))
    return [result.text for result in results if not result.is_sound]


def copies_left(project: Path | None) -> Iterator[str]:
    """A warning for each manifest, of any host, that still contains a copy of a settings file."""
    for installation in _possible_installations(project):
        stored = read_object(manifest_path(installation.root))
        if stored.get("version") == 1:
            for result in _catching_errors(_check_copies(installation)):
                yield result.text


def _failure(text: str) -> Result:
    return Result(is_sound=False, text=text)


def _success(text: str) -> Result:
    return Result(is_sound=True, text=text)


def _catching_errors(results: Iterable[Result]) -> Iterator[Result]:
    """Report an error as a failure, so that one damaged file does not hide the other results."""
    try:
        yield from results
    except (GatewrightError, OSError) as error:
        yield _failure(str(error))


def _check_profile(project: Path) -> Iterator[Result]:
    try:
        config = nearest_config(project)
    except GatewrightError as error:
        yield _failure(str(error))
        return
    for finding in check_workflows(config, with_plugins=True):
        yield _failure(f"{finding.path}:{finding.line}: {finding.message} {finding.help}")
    if not config.project:
        return

    paths = []
    for key in ("rules", "design"):
        value = config.project.get(key, [])
        if isinstance(value, str):
            paths.append(value)
        else:
            paths.extend(value)
    missing = [path for path in paths if "*" not in path and not Path(config.folder, path).exists()]
    if missing:
        yield _failure(f"gatewright.yaml names {', '.join(missing)}, not found. Correct it there.")
    else:
        yield _success("gatewright.yaml is valid.")


def _possible_installations(project: Path | None) -> Iterator[_Installation]:
    for host in HOSTS:
        if project:
            yield _Installation(host, project)
        yield _Installation(host, None)


def _find_installations(project: Path) -> list[_Installation]:
    # If the project is the user's home, the two share a folder, which counts as the user's.
    by_root = {}
    for installation in _possible_installations(project):
        if manifest_path(installation.root).exists():
            by_root[installation.root] = installation
    return list(by_root.values())


def _check_installation(installation: _Installation) -> Iterator[Result]:
    """Check the files that the manifest lists, and for a host other than Claude Code also its hook."""
    root = installation.root
    manifest = load_manifest(root)
    assert manifest

    if installation.host in OTHER_HOSTS:
        host = HOSTS[installation.host]
        fault = other_host_fault(installation.host, root, manifest.prefix)
        if fault:
            yield _failure(f"The hook for {host.title} in {root} {fault.rstrip('.')}. {host.condition}")
        else:
            yield _success(f"The hook for {host.title} in {root} {_HOOK_WORKS}. {host.condition}")

    fault = interpreter_fault(root / RUNTIME) or import_fault(root / RUNTIME)
    if fault:
        yield _failure(fault)
    for name in manifest.files:
        if not (root / name).exists():
            yield _failure(f"{root / name} is missing. Run {installation.how_to_reinstall}.")
    yield from _check_copies(installation)


def _check_copies(installation: _Installation) -> Iterator[Result]:
    manifest = load_manifest(installation.root)
    if manifest and manifest.copies:
        path = manifest_path(installation.root)
        yield _failure(
            f"{path} contains a copy of {', '.join(manifest.copies)}, which others may be able to read. "
            f"To remove it, run {installation.how_to_reinstall}."
        )


def _user_registration() -> _Registration:
    root = host_folder(DEFAULT_HOST, None) / HOOKS_PLUGIN
    return _Registration("user", plugin="gatewright-hooks@skills-dir", root=root)


def _project_registration(project: Path) -> _Registration:
    return _Registration("project", plugin="", root=project.absolute())


def _find_registrations(project: Path) -> list[_Registration]:
    registrations = []
    user_registration = _user_registration()
    if user_registration.hook_file.exists():
        registrations.append(user_registration)
    project_manifest = read_object(manifest_path(host_folder(DEFAULT_HOST, project)))
    if project_manifest.get("settings"):
        registrations.append(_project_registration(project))
    registrations.extend(_plugin_registrations(project))
    return registrations


def _plugin_registrations(project: Path) -> Iterator[_Registration]:
    """The installs of our plugin from a marketplace that apply to this project."""
    listing = host_folder(DEFAULT_HOST, None) / "plugins/installed_plugins.json"
    plugins = read_object(listing).get("plugins")
    if not isinstance(plugins, dict):
        return
    for name, installs in plugins.items():
        if not name.startswith("gatewright@") or not isinstance(installs, list):
            continue
        # An install without a projectPath applies to every project.
        applicable = [install for install in installs if project.is_relative_to(install.get("projectPath", project))]
        if applicable:
            yield _Registration("plugin", name, Path(applicable[-1]["installPath"]))


def _check_registration(registration: _Registration, project: Path | None) -> Iterator[Result]:
    user_folder = host_folder(DEFAULT_HOST, None)
    project_folder = None
    if project:
        project_folder = host_folder(DEFAULT_HOST, project)
    for obstacle in obstacles(registration.route, registration.plugin, user_folder, project_folder):
        yield _failure(obstacle)

    fault = claude_code_fault(registered_commands(registration.hook_file), registration.root)
    if fault and lacks_tool(registration.launcher):
        problem = "cannot find the `gatewright` program, so no approval is enforced."
        yield _failure(f"The hook in {registration.description} {problem} {_how_to_give_tool(registration)}")
    elif fault:
        yield _failure(f"The hook in {registration.description} {fault.rstrip('.')}.")
    else:
        yield _success(f"The hook in {registration.description} {_HOOK_WORKS}.")

    if registration.route == "project":
        local_settings = registration.root / ".claude/settings.local.json"
        if not registered_commands(local_settings):
            installation = _Installation(DEFAULT_HOST, registration.root)
            yield _failure(
                f"The hook is not in {local_settings}, the only file that Claude Code reads when it is started in "
                f"a subfolder. Run {installation.how_to_reinstall}."
            )


def _how_to_give_tool(registration: _Registration) -> str:
    """The launcher's own advice is to install the tool, which whoever runs `doctor` has done."""
    if registration.route == "user":
        return "Run `gatewright install` again."
    if registration.route == "project":
        return f"Run {_Installation(DEFAULT_HOST, registration.root).how_to_reinstall}."
    program = shutil.which("gatewright", path=sysconfig.get_path("scripts"))
    folder = os.path.dirname(program) if program else "the folder that has it"
    return f"The plugin looks for it on the PATH. Add {folder} to your PATH, and start Claude Code again."


def _check_client(
    registrations: list[_Registration], project: Path, start: Path, announce: Announce | None
) -> Iterator[Result]:
    """Check the real client's version, and then make a trial in it for each prefix that is in use."""
    client = find_client()
    if not client:
        yield _success("Claude Code itself was not asked, as there is no `claude` on the PATH.")
    elif client.is_too_old:
        yield _failure(age_fault(client))
    elif not client.version:
        yield _failure(f"{client.program} does not say which Claude Code it is. Try `claude --version`.")
    elif announce:
        announce(
            f"Asking Claude Code {client.version}, in a scratch folder and with a scripted model. "
            "It costs no tokens. Your own hooks will run."
        )
        prefixes = [_command_prefix(registration) for registration in registrations]
        for prefix in dict.fromkeys(prefixes):
            yield _try_client(client, project, start, prefix)


def _command_prefix(registration: _Registration) -> str:
    """What the user types before a workflow's name, as in /gw-feature."""
    if registration.route == "plugin":
        return "gatewright:"
    project = None
    if registration.route == "project":
        project = registration.root
    manifest = load_manifest(host_folder(DEFAULT_HOST, project))
    if manifest is None:
        return ""
    return manifest.prefix


def _try_client(client: Client, project: Path, start: Path, prefix: str) -> Result:
    fault = client_fault(client, host_folder(DEFAULT_HOST, None), project, start, prefix)
    subject = f"Claude Code {client.version}, with your settings for {start} and after /{prefix}feature,"
    if fault:
        return _failure(f"{subject} {fault}")
    return _success(f"{subject} denies an edit before approval.")
