"""The registry of hosts, which are the coding agents that Gatewright supports.

Every claim in this package comes from running the host; see docs/hosts.md.

The hook imports this module on every call, so a `Host` holds only a few facts. The rest is in the host's own
package, which is imported on demand. Claude Code needs no readers, forms or events: the pack is written for it, and
the lint rules use `gatewright.hosts.claude` directly.

Imports run one way: this module loads its submodules, and none of them imports from it.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, cast

if TYPE_CHECKING:  # the hook starts faster without these
    from gatewright.hosts.events import Events
    from gatewright.hosts.forms import Forms
    from gatewright.hosts.reading import Readers


class Host(NamedTuple):
    """The basic facts about a host. No field has a default, so a host that lacks one fails at import."""

    name: str
    title: str
    project_folder: str
    user_folders: tuple[str, ...]
    """Candidates for the user's folder, in order. `$VARIABLE/path` applies if that is set; the last is `~/path`."""
    shell_mark: str
    """A variable that the agent's shell has and the host's hooks lack, unless that shell started the host."""
    program: str
    unattended_words: tuple[str, ...]
    """The options or subcommands with which the program takes one prompt and asks nobody anything."""
    borrowing_mark: str
    """A variable that Claude Code's hooks have when this host runs them. Empty if it never runs them."""
    sigil: str
    """What a person types before a workflow's name."""
    renames: dict[str, str]
    """The workflows that the host lists under another name."""
    is_linted_unasked: bool
    """Whether lint warns of a portable skill that this host drops, even when the host is not selected."""
    obeys_guard: bool
    """Whether `disable-model-invocation` hides a skill from the host's model."""
    proves_typing: bool
    """Whether a hook can tell what a person typed from what the model sent."""
    hook_needs: str
    """The end of the sentence "It runs the hook only ...". Empty if it always runs the hook."""

    @property
    def readers(self) -> "Readers":
        return readers_of(self.name)

    @property
    def forms(self) -> "Forms":
        module = import_module(f"{__name__}.{self.name}.forms")
        return cast("Forms", module.FORMS)

    @property
    def events(self) -> "Events":
        module = import_module(f"{__name__}.{self.name}.events")
        return cast("Events", module.EVENTS)

    @property
    def condition(self) -> str:
        """A notice of what the host needs before it runs the hook, or "" if it needs nothing."""
        if not self.hook_needs:
            return ""
        return f"{self.title} runs the hook only {self.hook_needs}. Otherwise every stop is advisory."

    def user_folder(self) -> str:
        """The folder in which the host keeps this user's configuration."""
        for candidate in self.user_folders:
            base, _, rest = candidate.partition("/")
            if base.startswith("$"):
                base = os.environ.get(base[1:], "")
            if base:
                return os.path.join(os.path.expanduser(base), rest)
        raise ValueError(f"The last of {self.title}'s folders must be in the home.")

    def as_typed(self, workflow: str) -> str:
        """The command that starts a workflow on this host, such as `/feature` or `$feature`."""
        return self.sigil + self.renames.get(workflow, workflow)


DEFAULT_HOST = "claude-code"
SPECIFICATION = "spec"

_ALL_HOSTS = (
    Host(
        name=DEFAULT_HOST,
        title="Claude Code",
        project_folder=".claude",
        user_folders=("$CLAUDE_CONFIG_DIR", "~/.claude"),
        shell_mark="CLAUDE_CODE_EXECPATH",
        program="claude",
        unattended_words=("-p", "--print"),
        borrowing_mark="",
        sigil="/",
        renames={},
        is_linted_unasked=True,
        obeys_guard=True,
        proves_typing=True,
        hook_needs="",
    ),
    Host(
        name="codex",
        title="Codex",
        project_folder=".codex",
        user_folders=("$CODEX_HOME", "~/.codex"),
        shell_mark="CODEX_THREAD_ID",
        program="codex",
        unattended_words=("exec", "e"),
        borrowing_mark="",
        sigil="$",
        renames={},
        is_linted_unasked=True,
        obeys_guard=False,
        proves_typing=False,
        hook_needs="once you have trusted it with /hooks, as you must again when it changes",
    ),
    Host(
        name="gemini",
        title="Gemini CLI",
        project_folder=".gemini",
        user_folders=("$GEMINI_CLI_HOME/.gemini", "~/.gemini"),
        shell_mark="GEMINI_CLI",
        program="gemini",
        unattended_words=("-p", "--prompt"),
        borrowing_mark="",
        sigil="/",
        renames={"plan": "plan1"},  # a built-in command has the name, so the skill gets a number
        is_linted_unasked=True,
        obeys_guard=False,
        proves_typing=True,
        hook_needs="in a folder that you trust",
    ),
    Host(
        name="opencode",
        title="OpenCode",
        project_folder=".opencode",
        user_folders=("$OPENCODE_CONFIG_DIR", "$XDG_CONFIG_HOME/opencode", "~/.config/opencode"),
        shell_mark="GATEWRIGHT_AGENT_SHELL",
        program="opencode",
        unattended_words=("run",),
        borrowing_mark="",
        sigil="/",
        renames={},
        is_linted_unasked=True,
        obeys_guard=False,
        proves_typing=True,
        hook_needs="without --pure",
    ),
    Host(
        name="copilot",
        title="Copilot CLI",
        project_folder=".github",
        user_folders=("$COPILOT_HOME", "~/.copilot"),
        shell_mark="COPILOT_AGENT_SESSION_ID",
        program="copilot",
        unattended_words=("-p", "--prompt"),
        borrowing_mark="COPILOT_PROJECT_DIR",
        sigil="/",
        renames={},
        is_linted_unasked=False,  # it repairs no header, so most packs would get a warning for each skill
        obeys_guard=True,
        proves_typing=False,
        hook_needs="if it is your own, or that of a project that you trust",
    ),
)
HOSTS = {host.name: host for host in _ALL_HOSTS}
OTHER_HOSTS = {name: host for name, host in HOSTS.items() if name != DEFAULT_HOST}
HOST_TITLES = {name: host.title for name, host in HOSTS.items()}
HOST_TITLES[SPECIFICATION] = "The Agent Skills specification"


def readers_of(name: str) -> "Readers":
    """The file readers of one of OTHER_HOSTS, or of the specification."""
    module = import_module(f"{__name__}.{name}.reading")
    return cast("Readers", module.READERS)


def host_running_claude_hook() -> str:
    """The name of the host that is running one of Claude Code's hooks, or "" if that is Claude Code itself."""
    for host in _ALL_HOSTS:
        if host.borrowing_mark and host.borrowing_mark in os.environ:
            return host.name
    return ""
