"""Skills, commands and agents that a file names."""

import re
from collections.abc import Iterator

from gatewright.hosts import HOSTS
from gatewright.hosts.claude import known
from gatewright.hosts.claude.tools import tool_list
from gatewright.hosts.reading import HostFault
from gatewright.lint.asides import is_aside
from gatewright.lint.calling import (
    NAME,
    SLASH_COMMAND,
    is_bare_reference,
    is_counter_example,
    is_in_optional_section,
    is_order_to_model,
    is_prefixed_reference,
    is_presented_as_callable,
    may_be_sample,
)
from gatewright.lint.claims import is_said_to_be_optional
from gatewright.lint.index import Member
from gatewright.lint.lookup import is_agent_elsewhere, is_skill_elsewhere, neighbours, resolve
from gatewright.lint.page import Page
from gatewright.lint.unit import Unit
from gatewright.report.examples import agent, skill_saying, skill_with
from gatewright.report.finding import Finding
from gatewright.report.rules import BASE, Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import did_you_mean, near_miss, squashed
from gatewright.text.stand_ins import is_generic, is_stand_in

_RELEASE = {
    ".claude/skills/release/SKILL.md": "---\ndescription: Releases.\ndisable-model-invocation: true\n---\nTag it.\n"
}
_RENAMED_AGENT = agent() | {
    f"{BASE}/{path}": text.replace("name: checker", "name: reviewer") for path, text in agent().items()
}

UNKNOWN_COMMAND = Rule(
    "unknown-command",
    "error",
    "A `/command` or `plugin:name` is not in the pack. A bare `/word` is often a route, a folder or another pack's "
    "command, so it is reported only with this pack's prefix or as a near miss of one of its names. It is an "
    "error only with the prefix. Unless it is a near miss, one in a code block or an example is minor, and a "
    "`plugin:name` that the text does not present as something to call is taken for an id.",
    bad=skill_saying("Then run `/relaese`.") | _RELEASE,
    good=skill_saying("Check the `/health` route and `npm run build:docs`.") | _RELEASE,
)
UNKNOWN_AGENT = Rule(
    "unknown-agent",
    "error",
    "`subagent_type` or `agent` names an agent that neither the pack nor Claude Code has. The call fails; with "
    "`context: fork`, a general agent that can write runs instead. A plugin's agent needs its prefix. It is a "
    "warning where the agent may be the user's own, or the model can try again.",
    bad=skill_with("context: fork\nagent: cheker") | agent(),
    good=skill_with("context: fork\nagent: checker", 'Use subagent_type: "Explore".') | agent(),
)
UNKNOWN_SKILL = Rule(
    "unknown-skill",
    "error",
    "An agent's `skills`, or a call of the Skill tool, names a skill that is not in the pack. The agent starts "
    "without it. A skill that lies elsewhere in the repository is left alone.",
    bad=agent("skills: [tidy]"),
    good=agent("skills: [tidy]") | skill_saying("Sort the entries."),
)
NOT_CALLABLE = Rule(
    "skill-not-callable",
    "error",
    "The model is told to use a skill that only a person may start. With `disable-model-invocation`, Claude Code "
    "refuses the call and does not preload it.",
    bad=skill_saying("Then invoke the `release` skill.") | _RELEASE,
    good=skill_saying("Then ask the user to run `/release`.") | _RELEASE,
)
REMOVED_NAME = Rule(
    "removed-name",
    "error",
    "A file still names a skill, command or agent that the change removed or renamed. Only `--base` finds this, in "
    "every file of the repository. A call, a rule or a path is an error, and a name in a sentence or a list is a "
    "warning. Ordinary words, routes and changelogs are left alone.",
    bad={"README.md": "Ask `@agent-reviewer` first.\n"} | _RENAMED_AGENT,
    good={"README.md": "Ask a reviewer first.\n", "CHANGELOG.md": "Added `@agent-reviewer`.\n"} | _RENAMED_AGENT,
    depends_on_installation=True,
)

_MEND_THAT_FILE = "Lint that file to see why."
_CATALOGUE_SIZE = 100
# `plugin:name` is found by its colon, which is quicker, and the prefix is then read backwards.
_NAME_AFTER_PREFIX = lazy_pattern(r":(?<=[a-z\d]:)[a-z][\w-]*(?::[\w-]+)*(?![\w/<{*:-]|\.\w)", re.ASCII)
_PREFIX_BEFORE = lazy_pattern(r"(?:^|[\s`*(\"'])([\w-]+)$")
_SUBAGENT_TYPE = lazy_pattern(
    r"""subagent_type(?:["'`*]*\s*[:=]\s*["'`]*|`? ["'`])"""
    rf"({NAME}(?:::[\w-]+)?)"
    r"(?![\w<{$(\[/-]|\.\w)"  # not a placeholder, a call or a path
    # Not a word that begins a phrase, as in "the agent's name" or "Match to the work".
    r"(?:(?<=[a-z]{4})(?<! from)(?<! same)(?! (?:to|the|a|an|by|on|it|default|blank|empty|unset)\b)"
    r"""|(?! ["'`]?\w))"""
)
_REST_OF_QUOTED_NAME = lazy_pattern(r"""(?: [A-Z][\w-]*)+(?=["'])""")
_SKILL_TOOL = lazy_pattern(rb"Skill(?:\(| tool)")
_SKILL_CALLS = (
    lazy_pattern(rf"""Skill\((?:skill\s*[:=]\s*)?["']?({NAME})["']?[,)]"""),
    lazy_pattern(rf"""Skill tool (?:with|to (?:call|invoke|load|run)) (?:the |skill:? )?["`]/?({NAME})["`]"""),
)
# What is inside `Skill(kit:job)`, `Skill(kit:job *)` or `Skill(kit:job:*)`.
_PREFIXED_NAME_IN_RULE = lazy_pattern(r"/?(?P<prefix>[\w-]+):(?P<name>[\w-]+(?::[\w-]+)*)(?P<wildcard>[ :]?\*)?")
_SKILL_IN_WORDS = lazy_pattern(rf"""[`*]/?({NAME})[`*]+ skill\b""")
_AGENT_IN_WORDS = lazy_pattern(r"`([a-z]+-[a-z-]+)` (?:sub)?agent\b")
_ORDINARY_WORD = lazy_pattern(
    r"about|admin|apps|auth|blog|book|build|chat|code|data|date|dist|docs|edit|files?|home|html|items|lang|list|live"
    r"|load|logs|main|media|news|note|pages?|path|play|posts?|read|ready|root|site|spec|start|state|task|temp|tests?|text"
    r"|time|tools?|users?|view|work"
)


def check_header(unit: Unit) -> Iterator[Finding]:
    fields = unit.claude.fields
    if unit.kind == "agent":
        yield from _check_preloaded_skills(unit)
    elif fields.get("context") == "fork" and isinstance(fields.get("agent"), str) and unit.claude.can_be_started:
        page = Page(unit, (unit.place.path,), unit.markdown)
        effect = "Claude Code runs a general agent that can write"
        yield from _check_agent(page, unit.value_offset("agent"), fields["agent"], effect)


def _check_preloaded_skills(unit: Unit) -> Iterator[Finding]:
    for name in tool_list(unit.claude.fields.get("skills")):
        index, local_name = resolve(unit, name)
        if index is None or name in known.SKILLS:
            continue
        offset = unit.value_offset("skills", name)
        member = index.callable.get(local_name)
        if member is None:
            if is_skill_elsewhere(unit, name):
                continue
            message = f"This pack has no skill `{name}`, so the agent starts without it."
            help = did_you_mean(local_name, index.callable) or "Add the skill, or remove the name."
            yield UNKNOWN_SKILL.at(unit.source, offset, message, help, doubtful=_may_be_installed(unit, name))
        elif not member.model_may_call:
            message = f"`{name}` has `disable-model-invocation`, so the agent starts without it."
            yield NOT_CALLABLE.at(unit.source, offset, message, "Remove that key, or this name.")


def _may_be_installed(unit: Unit, name: str) -> bool:
    """Whether a skill that the pack lacks may come from another: it is a collection, or its project enables plugins."""
    if not unit.pack.host:
        return True
    if not unit.pack.project or near_miss(name, unit.index.callable):
        return False
    return bool(unit.project_settings.get("enabledPlugins"))


def permission_fault(unit: Unit, tool: str, pattern: str) -> HostFault | None:
    """Why a `Skill()` or `Agent()` rule in a project's settings names nothing, if its plugin is in the repository."""
    named = _PREFIXED_NAME_IN_RULE.fullmatch(pattern)
    if tool not in ("Skill", "Agent", "Task") or not named or not unit.pack.project:
        return None
    prefix, name = named["prefix"], named["name"]
    index = unit.workspace.plugin(prefix, unit.workspace.layout.pack_folder(unit.pack.project).pack)
    if not index or f"{prefix}:{name}" in unit.index.callable:
        return None

    kind = "skill or command" if tool == "Skill" else "agent"
    names = [*index.callable, *index.other_names] if tool == "Skill" else list(index.agents)
    if name in names or (named["wildcard"] and any(other.startswith(name) for other in names)):
        return None
    meant = near_miss(name, names)
    remedy = f"Did you mean `{prefix}:{meant}`?" if meant else "Give it the present name, or remove the rule."
    return HostFault(f"the plugin `{prefix}` has no {kind} `{name}`", remedy)


def check(page: Page) -> Iterator[Finding]:
    unit = page.unit
    if page.source.has(b"subagent_type"):
        yield from _check_agent_calls(page)
    if page.source.has(b"Skill") and _SKILL_TOOL.search(page.source.data):
        yield from _check_skill_calls(page)
    # In a catalogue of hundreds, some name is near any word, and nobody installs them all together.
    if unit.pack.host or len(unit.index.places) <= _CATALOGUE_SIZE:
        yield from _check_prose(page)
        if unit.pack.plugin or unit.pack.marketplace:
            yield from _check_prefixed_names(page)


def _check_agent_calls(page: Page) -> Iterator[Finding]:
    text = page.source.text
    for match in _SUBAGENT_TYPE.finditer(text, page.markdown.body):
        name = match[1]
        if text.startswith(":", match.end(1)) or is_counter_example(page, match.start(1)):
            continue
        name_with_spaces = _REST_OF_QUOTED_NAME.match(text, match.end(1))
        if name_with_spaces and text[match.start(1) - 1] in "\"'":
            name += name_with_spaces[0]
        if not is_generic(name) or near_miss(name, page.unit.index.agents):
            yield from _check_agent(page, match.start(1), name, "the call fails")


def _check_skill_calls(page: Page) -> Iterator[Finding]:
    for pattern in _SKILL_CALLS:
        for match in pattern.finditer(page.source.text, page.markdown.body):
            if len(match[1]) > 1:  # not "Skill(s)"
                yield from _check_name(page, match.start(1), match[1], is_call=True)


def _check_prose(page: Page) -> Iterator[Finding]:
    text = page.source.text
    start = page.markdown.body
    for match in _AGENT_IN_WORDS.finditer(text, start):
        name = match[1]
        agents = page.unit.index.agents
        if name not in agents and near_miss(name, agents) and name.removesuffix("s") not in agents:
            yield from _check_agent(page, match.start(1), name, "the call fails")
    if " skill" in text:
        for match in _SKILL_IN_WORDS.finditer(text, start):
            yield from _check_name(page, match.start(1), match[1])
    for match in SLASH_COMMAND.finditer(text, start):
        yield from _check_name(page, match.start(1), match[1])


def _check_prefixed_names(page: Page) -> Iterator[Finding]:
    text = page.source.text
    pack = page.unit.pack
    for match in _NAME_AFTER_PREFIX.finditer(text, page.markdown.body):
        colon = match.start()
        before = _PREFIX_BEFORE.search(text[max(0, colon - 80) : colon])
        if not before:
            continue
        prefix = before[1]
        if prefix == pack.plugin or prefix in pack.marketplace:
            yield from _check_name(page, colon - len(prefix), prefix + match[0])


def _check_agent(page: Page, offset: int, name: str, effect: str) -> Iterator[Finding]:
    unit = page.unit
    index, local_name = resolve(unit, name)
    if index is None:
        yield from _check_agent_prefix(page, offset, name)
        return
    if name in known.AGENTS or is_stand_in(name) or name.endswith("-"):  # as in `test-*`
        return
    if local_name in index.agents:
        if unit.pack.plugin and name == local_name:
            yield from _check_bare_agent(page, offset, name, effect)
        return
    if ":" not in name and any(name in other.agents for other in neighbours(unit)):
        return

    meant = near_miss(local_name, [*index.agents, *known.AGENTS])
    is_in_header = offset < page.markdown.body
    if meant and not is_in_header and squashed(meant) == squashed(local_name):
        return  # the Agent tool forgives letter case and separators, though the key `agent` does not
    is_certain = meant or ":" in name or (is_in_header and unit.pack.host)
    is_main_file_of_project = unit.pack.project and page.is_main
    if not is_certain and not is_main_file_of_project and page.markdown.context(offset) == "fence":
        return  # an example, or an agent that the user has from elsewhere

    if not is_in_header and (is_aside(page.markdown, offset) or is_agent_elsewhere(page, name)):
        return

    message = f"Neither this pack nor Claude Code has an agent `{name}`, so {effect}."
    help = "Add the agent, or name one that exists."
    if meant:
        help = f"Did you mean `{name.removesuffix(local_name)}{meant}`?"
    unloaded = index.unloaded_file(local_name)
    if unloaded:
        message = f"Claude Code does not load `{unloaded}`, so {effect}."
        help = _MEND_THAT_FILE
    yield UNKNOWN_AGENT.at(page.source, offset, message, help, doubtful=not is_certain)


def _check_bare_agent(page: Page, offset: int, name: str, effect: str) -> Iterator[Finding]:
    """Report one of the plugin's own agents that is named without the plugin's prefix."""
    unit = page.unit
    is_in_header = offset < page.markdown.body
    full_name = f"{unit.pack.plugin}:{name}"
    if " " in full_name:
        return  # such a plugin does not load at all
    if not is_in_header and is_aside(page.markdown, offset):
        return
    message = f"A plugin's agent answers only to `{full_name}`, so {effect}."
    help = f"Write `{full_name}`."
    # The Agent tool's refusal lists the right name, so the model may try again.
    doubtful = not is_in_header
    yield UNKNOWN_AGENT.at(page.source, offset, message, help, doubtful=doubtful, minor=not page.is_main)


def _check_agent_prefix(page: Page, offset: int, name: str) -> Iterator[Finding]:
    """Report one of the plugin's own agents that is named with some other plugin's prefix."""
    plugin = page.unit.pack.plugin
    local_name = name.partition(":")[2]
    if plugin and local_name in page.unit.index.agents:
        message = f"This plugin is called `{plugin}`, so `{name}` is some other plugin's agent, if anyone's."
        yield UNKNOWN_AGENT.at(page.source, offset, message, f"Write `{plugin}:{local_name}`.", doubtful=True)


def _check_name(page: Page, offset: int, name: str, *, is_call: bool = False) -> Iterator[Finding]:
    """Check what may be the name of a skill or a command. `is_call` says that it is given to the Skill tool."""
    index, local_name = resolve(page.unit, name)
    if index is None:
        return
    if not is_call and _ORDINARY_WORD.fullmatch(name) and name not in index.callable:
        return
    member = index.callable.get(local_name)
    if member:
        is_another = member.place.path != page.unit.place.path
        if not member.model_may_call and is_another and not page.unit.is_for_others:
            yield from _check_not_callable(page, offset, member, is_call=is_call)
        return
    if name in known.COMMANDS or local_name in index.agents or local_name in index.other_names:
        return
    if is_generic(local_name.rpartition(":")[2]) or name.endswith("-"):  # as in `test-*`
        return

    if ":" in name:
        meant = near_miss(local_name, [*index.callable, *index.agents])
        is_reference = is_prefixed_reference(page, offset, name, local_name, meant, is_call=is_call)
    else:
        meant = index.near_miss(name)
        is_reference = is_bare_reference(page, offset, name, meant, is_call=is_call)
    if not is_reference or _is_renamed_by_host(page.unit, local_name):
        return
    if is_aside(page.markdown, offset) or is_said_to_be_optional(page.source.text, offset + len(name)):
        return
    if is_counter_example(page, offset):
        return
    is_nearby = is_skill_elsewhere(page.unit, name) or any(name in other.callable for other in neighbours(page.unit))
    # The search for a namesake is last, as it reads the whole plugin.
    if is_nearby or index.has_namesake_elsewhere:
        return
    yield _unknown_name(page, offset, name, meant, is_call=is_call)


def _unknown_name(page: Page, offset: int, name: str, meant: str | None, *, is_call: bool) -> Finding:
    index, local_name = resolve(page.unit, name)
    assert index
    rule = UNKNOWN_SKILL if is_call else UNKNOWN_COMMAND
    message = f"This pack has no skill, command or agent `{name}`, so calling it fails."
    help = "Add it, or name one that exists."
    if meant:
        help = f"Did you mean `{name.removesuffix(local_name)}{meant}`?"
    if name in index.agents:
        help = "Remove the prefix from that agent's `name`, as Claude Code adds it again."
    unloaded = index.unloaded_file(local_name)
    if unloaded:
        message = f"Claude Code does not load `{unloaded}`, so calling `{name}` fails."
        help = _MEND_THAT_FILE
    is_certain = ":" in name and (is_call or bool(meant) or is_presented_as_callable(page, offset))
    # A tool that generates a folder of commands may have been asked for only some of them.
    is_in_folder_of_commands = ":" in name and local_name == name
    minor = not is_call and not meant and (is_in_folder_of_commands or may_be_sample(page, offset))
    if meant == page.unit.claude.name and page.unit.kind == "command" and not is_call:
        minor = True  # whoever reads this has typed the right name already
    if not meant and ":" not in name and (not page.is_main or is_in_optional_section(page, offset)):
        minor = True  # a bundled page's example, or a skill that the user may have from elsewhere
    return rule.at(page.source, offset, message, help, doubtful=not is_certain, minor=minor)


def _is_renamed_by_host(unit: Unit, name: str) -> bool:
    """Whether this is the host's own name for a skill whose name a built-in has."""
    host = HOSTS.get(unit.pack.host)
    return host is not None and name in host.renames.values()


def _check_not_callable(page: Page, offset: int, member: Member, *, is_call: bool) -> Iterator[Finding]:
    if (is_call or is_order_to_model(page, offset)) and not is_counter_example(page, offset):
        message = f"`{member.name}` has `disable-model-invocation`, so Claude Code refuses the model's call."
        help = "Have the person type it, or remove that key."
        may_read_the_file = not is_call and "SKILL.md" in "".join(page.source.line_around(offset))
        yield NOT_CALLABLE.at(page.source, offset, message, help, doubtful=may_read_the_file)
