"""The contents of state.json. schema/state.schema.json describes the same format for other programs."""

from typing import Literal, Self, cast

from gatewright.workflow.git.position import HistoryPosition
from gatewright.workflow.model import Json, Model, field
from gatewright.workflow.state.definition import Definition
from gatewright.workflow_registry import ORCHESTRATE

FORMAT_VERSION = 2

RunStatus = Literal["running", "finished", "aborted"]
LogEvent = Literal["started", "approved", "passed", "went back", "paused", "resumed", "moved", "finished", "aborted"]


class LogEntry(Model):
    """One thing that happened to a run. "approved" is a person's doing, and "passed" the evidence's."""

    at: str
    event: LogEvent
    by: str
    stop: str = ""
    remark: str = ""
    git_identity: str = field(default="", key="identity")
    is_unattended: bool = field(default=False, key="unattended")
    content_hash: str = field(default="", key="content")
    overruled: list[str] = field(factory=list)
    """What `approve anyway` set aside."""
    forbidden_changes: list[str] = field(factory=list, key="out_of_turn")
    """Files that had changed although the stop did not allow it."""
    request: str = ""
    """In an orchestration, the request to install that was approved."""
    until: str = ""
    """If the stop passed under `approve until`, the stop that this named."""
    on_word_of: str = ""
    """Who gave that `approve until`, in the form of `by`. `git_identity` is then theirs too."""

    @property
    def passes_a_stop(self) -> bool:
        return self.event in ("approved", "passed")


class Approval(Model):
    """What a stop was passed on. It holds for as long as the document still says the same."""

    text: str | None = None
    """The document as it was approved. A finished run drops it, since every call of the hook reads the state."""
    final_hash: str | None = field(default=None, key="final")
    """Takes the place of `text` when the run finishes."""
    cited_files: list[str] = field(factory=list, key="cited")
    work_snapshot: str = field(key="tree")


class SentBack(Model):
    """How often the agent has been sent back to unproved tasks in this turn."""

    times: int
    tasks_waiting: int = field(default=0, key="waiting")
    prompt_was_question: bool = False


class WaitingApproval(Model):
    """An approval of a late change, which takes effect when a reviewer has passed that very change."""

    by: str
    is_unattended: bool = field(key="unattended")
    remark: str
    tree_id: str = field(key="tree")
    """Of the whole tree, with the documents."""


class ApprovedUntil(Model):
    """A person's word that the stops before `stop` may pass on their evidence."""

    stop: str
    by: str
    git_identity: str = field(key="identity")
    is_unattended: bool = field(key="unattended")
    remark: str = ""
    """It waits here for the first stop that passes, and is logged with that."""
    last_unseen_stop: str = ""
    """The last stop that passed while the agent worked. No person has read its document, so it may still be revised."""
    times_sent_back: int = 0
    """At the current stop."""


class LateChange(Model):
    """A finished run has been taken up again. Its last stop now stands for all of them."""

    reviewed_entries: dict[str, str] = field(key="reviewed")
    """The record's entry for each file that its review covered."""
    waiting_approval: WaitingApproval | None = field(default=None, key="waiting")


class TakenUp(Model):
    """The run was taken from a record, which is someone else's file."""

    default_checks: list[str] = field(key="checks")
    """Those in the default branch's profile."""


class TaskReference(Model):
    """The task of a plan that a run carries out. It has no number, since tasks may be reordered."""

    plan: str
    title: str
    digest: str = ""
    """Of the task's text, by which the task is still found if its plan gets another name."""
    file: str = ""
    """The plan's task list from the top of the tree, if it had one."""
    issue: str = ""
    """Such as `#12`, if `tickets` had made one when the run began."""


class Unattended(Model):
    """What `gatewright run` keeps about a run that it began. None of it is committed."""

    branch: str
    session: str = ""
    """Of its latest conversation."""
    tries: int = 0
    last_review_allowed: int
    """How many reviews the run may have in all."""
    cost: float = 0
    reply: str = ""
    """How the latest conversation ended."""
    has_question: bool = False
    denied_calls: list[str] = field(factory=list)
    stuck_reason: str = ""
    """Why it is not tried again until the person asks."""


class BaseRunData(Model):
    """What is stored for every run."""

    workflow: str
    command: str
    """How the person gives its verbs, such as `/gatewright:feature`."""
    prefix: str
    can_witness: bool
    """Whether its host reports a subagent's reply."""
    slug: str
    description: str
    status: RunStatus
    sessions: list[str]
    """The conversations that it holds. There are none while it is paused."""
    last_sessions: list[str] = field(key="last")
    worktree: str
    top: str
    root: str
    """The profile's folder, from the top of the tree."""
    definition: Definition
    log: list[LogEntry]
    migrated_from: str = field(default="", key="migrated")
    lacks_prefix: bool = False
    """Version 1 did not store `prefix` and `command`, so the next event supplies them."""

    @classmethod
    def from_json(cls, data: object) -> Self:
        if cls is not BaseRunData:
            return super().from_json(data)
        if isinstance(data, dict) and data.get("workflow") == ORCHESTRATE:
            return cast(Self, OrchestrationData.from_json(data))
        return cast(Self, RunData.from_json(data))


class RunData(BaseRunData):
    """What is stored for a run that has stops. A field that ends in `_snapshot` names a saved snapshot."""

    approvals: dict[str, Approval]
    """By the stop's name."""
    evidence: dict[str, Json]
    """By kind. Each kind reads its own part, with a model of its own."""
    checks: list[str]
    are_checks_frozen: bool = field(key="are_checks_fixed")
    """Whether the person has approved the list of checks, so that editing the profile no longer changes it."""
    rule_levels: dict[str, str] = field(key="levels")
    spec_numbers: list[str] = field(key="numbers")
    """Each number that its spec has had."""

    history: HistoryPosition
    start_snapshot: str = field(key="start")
    """The whole tree before any work, which holds the person's own uncommitted edits."""
    turn_snapshot: str = field(key="seen")
    """The whole tree as the turn began."""
    last_stop_snapshot: str = field(key="tree")
    """The work as it was when the last stop was passed."""
    work_paths: list[str] = field(key="work")
    """The files of the work when they were last looked at."""

    forbidden_edits: list[str] = field(key="slipped")
    """Files that the agent's commands changed although the stop did not allow it."""
    undoable_edits: list[str] = field(key="undoable")
    """Those of them that hold nothing of the person's, which the agent may therefore restore."""
    early_commits: list[str] = field(key="early")

    session_worktrees: dict[str, str] = field(key="visits")
    """The working tree that each conversation was last seen in."""
    documents_left_behind: dict[str, str] = field(key="left")
    """The hash of each document that stayed in another working tree when the run moved."""
    refused_queued_at: float = field(default=0, key="refused_typed_at")
    """When the last approval was typed that was refused because the agent was still writing."""
    sent_back: SentBack | None = None
    id: str = ""
    """As in its record. A run that an earlier release began has none."""
    variant: str = ""
    """The flag that it was started with, such as `quick`, which chose its definition."""
    record_folder: str = ""
    """From `root`, if it is not the usual one beside the documents."""
    approved_commands: list[str] = field(factory=list)
    """Those that a person in this clone has let an approval run."""
    shown_commands: list[str] = field(factory=list)
    """Those that no person has approved, and that the next approval covers because they have been shown."""
    approved_until: ApprovedUntil | None = None
    taken_up: TakenUp | None = None
    late_change: LateChange | None = None
    unattended: Unattended | None = None
    task: TaskReference | None = None
    """If it has one, `description` is that task's whole text."""


class TrailEntry(Model):
    """One event of an orchestration. Which fields it has depends on `event`."""

    at: str
    event: str
    call: str | None = None
    """The host's id for the tool call."""
    hook_event: str | None = field(default=None, key="hook")
    agent: str | None = None
    """The host's id for the subagent."""
    role: str | None = None
    by: str | None = None
    summary: str | None = None
    fields: dict[str, str] | None = None
    fingerprint: str | None = None
    state: str | None = None
    reply: str | None = None
    message: str | None = None
    request: str | None = None
    artifact: str | None = None
    result: str | None = None


class OrchestrationData(BaseRunData):
    main_agent_is_planner: bool = field(key="leads")
    """False where the planner is only a subagent, and the main agent is free."""
    trail: list[TrailEntry]


class ArtifactVerdict(Model):
    at: str
    by: str
    result: str
    agent: str


class InstallRequest(Model):
    status: Literal["pending", "approved", "used"]
    target: str
    at: str
    replaces: str = ""
    """The version that was installed when the request was made. The person approves the change from that one."""
    by: str = ""
    git_identity: str = field(default="unknown", key="identity")
    how: str = "unknown"
    """How it was approved: typed, in a terminal or unattended."""


class ArtifactData(Model):
    """What is stored about a skill or an agent that /orchestrate has made. Its files are stored apart."""

    name: str
    kind: str
    status: Literal["built", "installed", "ready", "failed", "rolled back"]
    verdicts: list[ArtifactVerdict]
    requests: dict[str, InstallRequest]
    installed_files: dict[str, str] = field(key="installed")
    """The SHA-256 of each file, by its path within `target`."""
    target: str = ""
    replaces: str = ""
    """The version that a rollback restores. Its files are stored apart."""
    was_started: bool = False
    permit_expires: float = field(default=0, key="permit")
    """Until when the builder's command may install it or roll it back."""


class State(Model):
    version: int
    runs: dict[str, BaseRunData]
    """By workflow and slug, as in feature/export-notes."""
    artifacts: dict[str, ArtifactData]
    """By id, the newest last."""
    notices: dict[str, str]
    """For each conversation that is no longer held, what it has yet to be told."""

    @classmethod
    def empty(cls) -> "State":
        return cls(version=FORMAT_VERSION, runs={}, artifacts={}, notices={})

    def holds(self, session: str) -> bool:
        return any(session in run.sessions for run in self.runs.values())
