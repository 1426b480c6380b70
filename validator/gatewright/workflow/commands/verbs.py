"""The table of verbs. A verb is the person's unless its entry says otherwise.

To add one, write its function in this package and give it an entry in `_TABLE`. The hook reads this table before tool
calls, so a verb's module is imported only when the verb is carried out.
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

from gatewright.errors import RefusedError
from gatewright.workflow.events import Reply
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.runs import AnyRun, Run
from gatewright.workflow_registry import ORCHESTRATE

if TYPE_CHECKING:  # the hook starts faster without it
    from gatewright.workflow.actor import Actor


class Verb(NamedTuple):
    name: str
    module: str
    """The module of this package that has a function of the verb's name, which takes a `Request`."""
    summary: str
    argument: Literal["none", "run", "stop", "approval"] = "none"
    """What may follow it: the name of a run, the name of a stop, or `anyway`, `until STOP` or a request's id."""
    workflows: Literal["all", "with stops", "orchestrate"] = "all"
    open_to_agent: bool = False
    """Whether the agent may give it in its shell. If not, the hook denies that and the command line refuses it."""
    only_reads: bool = False
    """It changes nothing, so it needs no permission prompt, and no turn of the model when it is typed."""
    can_be_typed: bool = True
    """If not, it exists only on the command line."""
    requires: Literal["a running run", "any run", "no run"] = "a running run"
    takes_timeout: bool = False

    def applies_to(self, workflow: str) -> bool:
        if self.workflows == "all":
            return True
        if self.workflows == "orchestrate":
            return workflow == ORCHESTRATE
        return workflow != ORCHESTRATE


def _tool(name: str, module: str, summary: str) -> Verb:
    """A verb that the agent runs in its shell as part of the work."""
    return Verb(
        name, module, summary, workflows="with stops", open_to_agent=True, can_be_typed=False, requires="any run"
    )


def _report(name: str, summary: str) -> Verb:
    return Verb(name, "reports", summary, argument="run", open_to_agent=True, only_reads=True, requires="any run")


_TABLE = (
    Verb("approve", "stops", "approve what waits for you", argument="approval"),
    Verb("back", "stops", "go back to an earlier phase", argument="stop"),
    _report("status", "show where it stands"),
    _report("log", "show who approved what"),
    Verb("pause", "lifecycle", "set it aside, so that the agent can do other work"),
    Verb("resume", "lifecycle", "go on with it after a pause", argument="run", requires="any run"),
    Verb("abort", "lifecycle", "end it, keeping its documents", argument="run"),
    Verb("finish", "lifecycle", "finish it", workflows="orchestrate"),
    _tool("checks", "tools", "run the checks in gatewright.yaml, and record the results")._replace(takes_timeout=True),
    _tool("reproduce", "tools", "run the test that its document names, and record whether it shows the bug")._replace(
        takes_timeout=True
    ),
    _tool("show", "reports", "show its evidence and its diff")._replace(only_reads=True),
    _tool("number", "tools", "print the next free spec number")._replace(only_reads=True, requires="no run"),
    _tool("renumber", "tools", "give its spec the next free number, keeping the approvals"),
)
VERBS = {verb.name: verb for verb in _TABLE}

NEW = "new"
"""Typed before a description, it starts another run. It is no verb, as it is not about a run that exists."""

_ALIASES = {"continue": "resume"}
_ORCHESTRATE_ALIASES = {"done": "resume"}


class Request:
    """One use of a verb, as its function is given it."""

    def __init__(self, repository: Repository, run: AnyRun | None, actor: "Actor", reply: Reply) -> None:
        self.repository = repository
        self._run = run
        self.actor = actor
        self.reply = reply
        self.argument = ""
        self.remark = ""
        self.timeout: float = 0
        self.say: Callable[[str], None] = reply.for_person.append
        """Shows a line to whoever gave the verb. On the command line it does so at once."""
        self.has_failed = False
        """Makes the command line exit with 1."""

    @property
    def run(self) -> AnyRun:
        assert self._run, "this verb's entry says that it needs no run"
        return self._run

    @property
    def run_with_stops(self) -> Run:
        assert isinstance(self._run, Run), "this verb's entry must say that it is for workflows with stops"
        return self._run


def verbs_of(workflow: str) -> list[Verb]:
    return [verb for verb in _TABLE if verb.applies_to(workflow)]


def typed_words(workflow: str) -> dict[str, Verb]:
    """Each word that is a verb when it is typed after the workflow's command."""
    words = {verb.name: verb for verb in verbs_of(workflow) if verb.can_be_typed}
    aliases = dict(_ALIASES)
    if workflow == ORCHESTRATE:
        aliases |= _ORCHESTRATE_ALIASES
    return words | {alias: VERBS[name] for alias, name in aliases.items()}


def persons_words() -> set[str]:
    """Each word after a workflow's name that only a person may give."""
    return {NEW, *_ALIASES, *(verb.name for verb in _TABLE if not verb.open_to_agent)}


def only_reads(word: str) -> bool:
    return word in VERBS and VERBS[word].only_reads


def function_of(verb: Verb) -> Callable[[Request], None]:
    function: Callable[[Request], None] = getattr(import_module(f"{__package__}.{verb.module}"), verb.name)
    return function


def carry_out(verb: Verb, request: Request) -> None:
    if verb.requires == "a running run" and not request.run.is_running:
        raise RefusedError(f"{request.run.slug} is {request.run.data.status}.")
    function_of(verb)(request)
    if request.remark:
        request.reply.for_agent.append(f"The person added: {request.remark}")
    if verb.only_reads:
        request.reply.skips_model_turn = True
