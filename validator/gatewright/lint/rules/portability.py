"""What the other hosts, and the specification, make of a file."""

import os
from collections.abc import Iterator
from dataclasses import replace

from gatewright.hosts import DEFAULT_HOST, HOST_TITLES, OTHER_HOSTS, SPECIFICATION, readers_of
from gatewright.hosts.opencode import BUILT_IN_AGENTS
from gatewright.hosts.reading import Placement, Reading
from gatewright.lint.packs import SHARED
from gatewright.lint.rules.calls import UNKNOWN_AGENT
from gatewright.lint.rules.quoting import QUOTE_IT, invalid_entries, quote_invalid_values, quote_value
from gatewright.lint.rules.variables import NOT_EXPANDED
from gatewright.lint.unit import Unit
from gatewright.report.examples import SKILL, skill, skill_with
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import did_you_mean
from gatewright.text.terminal import clipped

_READER = ".opencode/agents/reader.md"
_USES_OPENCODE = {"opencode.json": "{}\n"}
_CODEX_POLICY = lazy_pattern(r"(?m)^policy:(?:.*\n[ \t\n#])*?[^#\n]*\ballow_implicit_invocation: *(?:false|False)\b")

HOST_DROPS = Rule(
    "host-drops-file",
    "error",
    "A selected host other than Claude Code does not load the file, or the specification forbids it. For a skill in "
    "`.agents`, the hosts that read that folder and were not selected give a warning. If the repository has a folder "
    "or a file for some of them, only those do.",
    bad={SKILL: "\ufeff" + skill()[SKILL]},
    good={SKILL: skill()[SKILL].replace("\n", "\r\n")},
    hosts=("codex",),
)
HOST_ALTERS = Rule(
    "host-alters-description",
    "error",
    "A selected host other than Claude Code loads the skill with less of its description than was written.",
    bad=skill("description: Use when: notes go to #releases."),
    good=skill('description: "Use when: notes go to #releases."'),
    hosts=("codex",),
)
HOST_IGNORES_GUARD = Rule(
    "host-ignores-guard",
    "warning",
    "Codex, Gemini CLI and OpenCode ignore `disable-model-invocation`, so their models can start the skill. Codex "
    "has a guard of its own, in the skill's `agents/openai.yaml`.",
    bad=skill_with("disable-model-invocation: true"),
    good=skill_with("disable-model-invocation: false"),
    hosts=("gemini",),
)
DENIAL_LOST = Rule(
    "deny-rule-lost",
    "error",
    "OpenCode loads an agent without a limit that it sets. Its header is not YAML, the key or the permission has "
    "another name, or a wider rule comes later and wins.",
    bad={_READER: "---\ndescription: Reads logs.\npermission:\n  bash:\n    *: deny\n---\nRead the logs.\n"},
    good={_READER: '---\ndescription: Reads logs.\npermission:\n  bash:\n    "*": deny\n---\nRead the logs.\n'},
)
NOT_YAML = Rule(
    "header-not-portable",
    "warning",
    "A skill's header is not YAML. Claude Code repairs it and reads it as meant, but another host drops the skill. "
    "In `.claude` or a plugin, it is reported only if the repository has a folder or a file for that host.",
    bad=skill_with("argument-hint: [from] [to]") | _USES_OPENCODE,
    good=skill_with("argument-hint: [version]") | _USES_OPENCODE,
)


def check(unit: Unit) -> Iterator[Finding]:
    selected = _selected_hosts(unit)
    for host in selected:
        yield from _check_on_host(unit, host, doubtful=False)
    if unit.pack.host == "gemini" and unit.kind == "command":
        yield from _check_gemini_arguments(unit)
    if unit.pack.host == "opencode" and unit.kind == "command":
        yield from _check_opencode_agent(unit)
    if unit.kind != "skill" or unit.pack.is_unclaimed:
        return

    unselected = [name for name, host in OTHER_HOSTS.items() if host.is_linted_unasked and name not in selected]
    if unit.pack.host == SHARED:
        in_use = [host for host in unselected if _has_sign_of(unit, host)]
        for host in in_use or unselected:
            yield from _check_on_host(unit, host, doubtful=True)
    elif not selected:
        yield from _check_repaired_header(unit, unselected)
    yield from _check_guard(unit, selected)


def _selected_hosts(unit: Unit) -> list[str]:
    """The selected hosts, other than Claude Code, that read this file. Few but skills are shared between hosts."""
    others = [host for host in unit.hosts if host != DEFAULT_HOST]
    if unit.kind == "skill":
        return others
    if "gemini" in others and unit.is_agent_of_gemini_extension:
        return ["gemini"]
    return [host for host in others if host == unit.pack.host]


def _read_as(host: str, unit: Unit) -> Reading | None:
    """What the host makes of the file, or None if there is no model of this host for this kind of file."""
    read = readers_of(host).get(unit.kind)
    if not read:
        return None
    placement = unit.place.placement
    if unit.pack.host:
        placement = replace(placement, read_sibling=lambda name: unit.files.text(os.path.join(unit.pack.root, name)))
    else:
        placement = Placement(placement.parts[-2:], placement.is_symlink)
    return read(unit.source, placement)


def _check_on_host(unit: Unit, host: str, *, doubtful: bool) -> Iterator[Finding]:
    reading = _read_as(host, unit)
    if not reading:
        return
    source = unit.source
    title = HOST_TITLES[host]
    for line, fault in reading.losses:
        message = f"{title} does not hold this agent to its limits: {fault.why}."
        yield DENIAL_LOST.at(source, source.offset(line), message, fault.remedy)

    if not reading.loaded:
        verb = "forbids" if host == SPECIFICATION else "drops"
        message = f"{title} {verb} this {unit.kind}: {reading.reason}."
        edits = []
        if unit.written_header:
            edits = quote_invalid_values(unit.written_header)
        offset = source.offset(reading.line)
        yield HOST_DROPS.at(source, offset, message, reading.remedy, doubtful=doubtful, edits=edits)
    elif unit.kind == "skill" and host != SPECIFICATION:
        yield from _check_description(unit, title, reading, doubtful=doubtful)


def _check_description(unit: Unit, title: str, reading: Reading, *, doubtful: bool) -> Iterator[Finding]:
    shown = " ".join(reading.description.split())
    if not shown:
        message = f"{title} does not tell the model of a skill that has no description."
        yield HOST_ALTERS.at(unit.source, unit.key_offset("description"), message, "Add one.", doubtful=doubtful)
        return

    entry = unit.entry("description")
    if not entry or not isinstance(entry.intended_value, str):
        return
    meant = " ".join(entry.intended_value.split())
    if shown != meant and shown in meant:
        message = f"{title} shows the model only “{clipped(shown)}”."
        edits = quote_value(entry)
        yield HOST_ALTERS.at(unit.source, entry.value_start, message, QUOTE_IT, doubtful=doubtful, edits=edits)


def _check_gemini_arguments(unit: Unit) -> Iterator[Finding]:
    offset = unit.source.text.find("$ARGUMENTS")
    if offset >= 0:
        message = "Gemini CLI leaves `$ARGUMENTS` as written."
        minor = "{{args}}" in unit.source.text  # the model gets them all the same
        yield NOT_EXPANDED.at(unit.source, offset, message, "Write `{{args}}`.", doubtful=True, minor=minor)


def _check_opencode_agent(unit: Unit) -> Iterator[Finding]:
    entry = unit.entry("agent")
    if not entry or not isinstance(entry.intended_value, str):
        return
    name = entry.intended_value
    agents = {*BUILT_IN_AGENTS, *unit.index.agents}
    for place in unit.index.places:
        if place.kind == "agent":
            agents.add("/".join(place.placement.parts).removesuffix(".md"))
    if name in agents or _may_be_configured_for_opencode(unit, name):
        return
    message = f"Neither this pack nor OpenCode has an agent `{clipped(name)}`, so the command fails."
    help = did_you_mean(name, agents) or "Add the agent, or name one that exists."
    # It may be among the person's own agents.
    yield UNKNOWN_AGENT.at(unit.source, entry.value_start, message, help, doubtful=True)


def _may_be_configured_for_opencode(unit: Unit, agent: str) -> bool:
    """Whether OpenCode's configuration names the agent, or loads a plugin, which can add any."""
    if any(name in unit.files.listing(unit.pack.root) for name in ("plugin", "plugins")):
        return True
    for folder in (unit.pack.root, os.path.dirname(unit.pack.root)):
        for name in ("opencode.json", "opencode.jsonc"):
            text = unit.files.text(os.path.join(folder, name))
            if f'"{agent}"' in text or '"plugin"' in text:
                return True
    return False


def _check_repaired_header(unit: Unit, hosts: list[str]) -> Iterator[Finding]:
    """Report a header that Claude Code repairs, if one of these hosts drops the skill."""
    if not unit.written_header or not unit.claude.outcome.repaired:
        return
    dropping = []
    for host in hosts:
        reading = _read_as(host, unit)
        # A collection is for any host. What is laid out for Claude Code is for it alone, unless there is a sign.
        if reading and not reading.loaded and (not unit.pack.host or _has_sign_of(unit, host)):
            dropping.append(HOST_TITLES[host])
    if not dropping:
        return

    invalid = invalid_entries(unit.written_header)
    if invalid:
        entry = invalid[0]
        message = f"This is not YAML. Claude Code copes, but the skill is dropped by {' and '.join(dropping)}."
        yield NOT_YAML.at(unit.source, entry.value_start, message, QUOTE_IT, edits=quote_value(entry))


def _has_sign_of(unit: Unit, host: str) -> bool:
    """Whether the repository has a folder or a file for this host, such as `.codex` or GEMINI.md."""
    names = unit.files.listing(unit.folders_above[-1])
    return any(name.lower().lstrip(".").startswith(host) for name in names)


def _check_guard(unit: Unit, hosts: list[str]) -> Iterator[Finding]:
    ignoring = [host for host in hosts if host in OTHER_HOSTS and not OTHER_HOSTS[host].obeys_guard]
    if not ignoring or unit.claude.model_may_call:
        return
    if "codex" in ignoring and _is_hidden_from_codex(unit):
        ignoring.remove("codex")
    if ignoring:
        titles = " and ".join(HOST_TITLES[host] for host in ignoring)
        message = f"This key is ignored by {titles}, where the model can start the skill."
        help = "Say in the description that only a person should start it."
        if ignoring == ["codex"]:
            help = "Put `policy: {allow_implicit_invocation: false}` in the skill's `agents/openai.yaml`."
        yield HOST_IGNORES_GUARD.at(unit.source, unit.key_offset("disable-model-invocation"), message, help)


def _is_hidden_from_codex(unit: Unit) -> bool:
    return bool(_CODEX_POLICY.search(unit.files.text(os.path.join(unit.folder, "agents", "openai.yaml"))))
