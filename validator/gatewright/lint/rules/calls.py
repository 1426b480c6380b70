"""Skills, commands and agents that a file names."""

import os
import re
from collections.abc import Iterator

from gatewright.hosts import HOSTS
from gatewright.hosts.claude import known
from gatewright.hosts.claude.tools import tool_list
from gatewright.hosts.reading import HostFault
from gatewright.lint.asides import is_aside
from gatewright.lint.claims import is_said_to_be_optional
from gatewright.lint.index import Member, PackIndex
from gatewright.lint.packs import SHARED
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
    "error only with the prefix, and in a code block only as a near miss. A `plugin:name` that the text does not "
    "present as something to call is taken for an id, unless it is a near miss.",
    bad=skill_saying("Then run `/relaese`.") | _RELEASE,
    good=skill_saying("Check the `/health` route and `npm run build:docs`.") | _RELEASE,
)
UNKNOWN_AGENT = Rule(
    "unknown-agent",
    "error",
    "`subagent_type` or `agent` names an agent that neither the pack nor Claude Code has. The call fails; with "
    "`context: fork`, a general agent that can write runs instead. It is a warning where the agent may be the "
    "user's own.",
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

_CATALOGUE_SIZE = 100
_NAMES_OF_ANOTHER_KIND = 3
_NAME = r"[A-Za-z][\w-]*(?::[\w-]+)*"
# `/name`, where it is not part of a path.
_SLASH_COMMAND = lazy_pattern(rf"/(?<![^\s`(\"'*]/)({_NAME})(?![\w/<{{*:-]|\.\w)")
# `plugin:name` is found by its colon, which is quicker, and the prefix is then read backwards.
_NAME_AFTER_PREFIX = lazy_pattern(r":(?<=[a-z\d]:)[a-z][\w-]*(?::[\w-]+)*(?![\w/<{*:-]|\.\w)")
_PREFIX_BEFORE = lazy_pattern(r"(?:^|[\s`*(\"'])([\w-]+)$")
_SUBAGENT_TYPE = lazy_pattern(
    r"""subagent_type(?:["'`*]*\s*[:=]\s*["'`]*|`? ["'`])"""
    rf"({_NAME}(?:::[\w-]+)?)"
    r"(?![\w<{$(\[/-]|\.\w)"  # not a placeholder, a call or a path
    r"(?:(?<=[a-z]{4})(?<! from)(?<! same)|(?! \w))"  # not a word that begins a phrase, as in "the agent's name"
)
_SKILL_TOOL = lazy_pattern(rb"Skill(?:\(| tool)")
_SKILL_CALLS = (
    lazy_pattern(rf"""Skill\((?:skill\s*[:=]\s*)?["']?({_NAME})["']?[,)]"""),
    lazy_pattern(rf"""Skill tool (?:with|to (?:call|invoke|load|run)) (?:the |skill:? )?["`]/?({_NAME})["`]"""),
)
# What is inside `Skill(kit:job)`, `Skill(kit:job *)` or `Skill(kit:job:*)`.
_PREFIXED_NAME_IN_RULE = lazy_pattern(r"/?(?P<prefix>[\w-]+):(?P<name>[\w-]+(?::[\w-]+)*)(?P<wildcard>[ :]?\*)?")
_SKILL_IN_WORDS = lazy_pattern(rf"""[`*]/?({_NAME})[`*]+ skill\b""")
_AGENT_IN_WORDS = lazy_pattern(r"`([a-z]+-[a-z-]+)` (?:sub)?agent\b")
_ORDINARY_WORD = lazy_pattern(
    r"about|admin|apps|auth|blog|book|build|chat|code|data|date|dist|docs|edit|files?|home|html|items|lang|list|live"
    r"|load|logs|main|media|news|note|pages?|path|play|posts?|read|ready|site|spec|start|state|task|temp|tests?|text"
    r"|time|tools?|users?|view|work"
)

# These match the text around a name, on its line.
_ORDER_BEFORE = lazy_pattern(r"(?i)\b(?:invoke|call|load|use|run|execute)s?:? (?:the )?(?:skill |command )?[`*]*/?$")
# "Use" is an order, where "uses" may as well be said of a preset.
_CALL_BEFORE = lazy_pattern(r"(?i)\b(?:(?:invoke|call|run|execute|spawn|launch)s?|use|load):? (?:the )?[`*]*$")
_PROHIBITION_BEFORE = lazy_pattern(r"(?i)\b(?:do not|don't|never|wrong|incorrect)\b[^.]{0,40}$")
_TASK_RUNNER_BEFORE = lazy_pattern(r"\b(?:npm|pnpm|yarn|bun|make|rake|docker|image)\b.{0,20}$")
_EXAMPLE_BEFORE = lazy_pattern(r"(?i)\be\.g\b|\bexamples?\W*:|\bfor example\b")
_LABEL_BEFORE = lazy_pattern(r"(?i)\b(?:event|scope|label|key|tag|channel|topic)s?\W+$")
_ROUTE_BEFORE = lazy_pattern(r"\b(?:GET|POST|PUT|PATCH|DELETE|route|endpoint|path|folder|directory|cd)\b")
_ROUTE_AFTER = lazy_pattern(r"\W* (?:route|endpoint|path|folder|directory|page)")
_SPEAKS_OF_PROMPTS = lazy_pattern(r"(?i)skill|agent|command")
# "the agent `kit:job`" and "the `kit:job` skill"
_KIND_BEFORE = lazy_pattern(r"(?i)(?:skill|agent|command)s?(?:_type| tool with| named| called)?\W*$")
_KIND_AFTER = lazy_pattern(r"(?i)[\w:-]+\W+(?:slash |sub-?)?(?:skill|agent|command)")
# "the `kit:default` workflow"
_OTHER_KIND_AFTER = lazy_pattern(r"(?i)[\w:-]+\W+(?:workflow|preset|profile|template|config|label|event|id|key|tag)\b")
_FOR_A_PERSON = lazy_pattern(
    r"(?i)\b(?:users?|person|they|them|suggest|recommend|tell|ask|can|may|not|never|don't|to)\b"
)


def check_header(unit: Unit) -> Iterator[Finding]:
    fields = unit.claude.fields
    if unit.kind == "agent":
        yield from _check_preloaded_skills(unit)
    elif fields.get("context") == "fork" and isinstance(fields.get("agent"), str):
        page = Page(unit, (unit.place.path,), unit.markdown)
        effect = "Claude Code runs a general agent that can write"
        yield from _check_agent(page, unit.value_offset("agent"), fields["agent"], effect)


def _check_preloaded_skills(unit: Unit) -> Iterator[Finding]:
    for name in tool_list(unit.claude.fields.get("skills")):
        index, local_name = _resolve(unit, name)
        if index is None or name in known.SKILLS:
            continue
        offset = unit.value_offset("skills", name)
        member = index.callable.get(local_name)
        if member is None:
            if _is_skill_elsewhere(unit, name):
                continue
            message = f"This pack has no skill `{name}`, so the agent starts without it."
            help = did_you_mean(local_name, index.callable) or "Add the skill, or remove the name."
            yield UNKNOWN_SKILL.at(unit.source, offset, message, help, doubtful=_may_be_installed(unit, name))
        elif not member.model_may_call:
            message = f"`{name}` has `disable-model-invocation`, so the agent starts without it."
            yield NOT_CALLABLE.at(unit.source, offset, message, "Remove that key, or this name.")


def _is_skill_elsewhere(unit: Unit, name: str) -> bool:
    """Whether a bare name is that of a skill elsewhere in the repository, which may be installed beside this pack."""
    ending = os.path.join(os.sep, name, "SKILL.md")
    paths = unit.workspace.files_by_name(unit.folders_above[-1]).get("SKILL.md", [])
    return any(path.endswith(ending) for path in paths)


def _is_agent_elsewhere(page: Page, name: str) -> bool:
    """Whether the repository has a file of this name that is none of the pack's agents, but may be installed as one."""
    own = {place.path for place in page.unit.index.places}
    file_names = (f"{name}.md", f"{name}.agent.md", f"{name}.template.md")
    return any(path not in own for file_name in file_names for path in page.project_files(file_name))


def _may_be_installed(unit: Unit, name: str) -> bool:
    """Whether a skill that the pack lacks may come from another: it is a collection, or its project enables plugins."""
    if not unit.pack.host:
        return True
    if not unit.pack.project or near_miss(name, unit.index.callable):
        return False
    return bool(unit.files.json_object(os.path.join(unit.pack.root, "settings.json")).get("enabledPlugins"))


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
        before, _ = page.source.line_around(match.start())
        if text.startswith(":", match.end(1)) or _PROHIBITION_BEFORE.search(before):
            continue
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
        if near_miss(name, agents) and name.removesuffix("s") not in agents:
            yield from _check_agent(page, match.start(1), name, "the call fails")
    if " skill" in text:
        for match in _SKILL_IN_WORDS.finditer(text, start):
            yield from _check_name(page, match.start(1), match[1])
    for match in _SLASH_COMMAND.finditer(text, start):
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


def _resolve(unit: Unit, name: str) -> tuple[PackIndex | None, str]:
    """The pack in which a name must be found, and the name within it. The pack is None if lint cannot see it."""
    prefix, colon, rest = name.partition(":")
    if not colon:
        return unit.index, name
    plugin = unit.workspace.plugin(prefix, unit.pack)
    if plugin:
        return plugin, rest.lstrip(":")
    # A folder of commands gives them a prefix too.
    if unit.pack.host and any(other.startswith(f"{prefix}:") for other in unit.index.commands):
        return unit.index, name
    return None, name


def _neighbours(unit: Unit) -> Iterator[PackIndex]:
    """The packs that are likely to be loaded with this one: its marketplace's plugins, or its project's `.claude`."""
    if unit.pack.host == SHARED and unit.pack.project:
        folder = os.path.join(unit.pack.project, ".claude")
        yield unit.workspace.index(unit.workspace.layout.pack_folder(folder).pack)
    for plugin in unit.pack.marketplace:
        index = unit.workspace.plugin(plugin, unit.pack)
        if index and index.pack is not unit.pack:
            yield index


def _check_agent(page: Page, offset: int, name: str, effect: str) -> Iterator[Finding]:
    unit = page.unit
    index, local_name = _resolve(unit, name)
    if index is None:
        yield from _check_agent_prefix(page, offset, name)
        return
    if name in known.AGENTS or local_name in index.agents or is_stand_in(name):
        return
    if ":" not in name and any(name in other.agents for other in _neighbours(unit)):
        return

    meant = near_miss(local_name, [*index.agents, *known.AGENTS])
    is_in_header = offset < page.markdown.body
    if meant and not is_in_header and squashed(meant) == squashed(local_name):
        return  # the Agent tool forgives letter case and separators, though the key `agent` does not
    is_certain = meant or ":" in name or (is_in_header and unit.pack.host)
    is_main_file_of_project = unit.pack.project and page.is_main
    if not is_certain and not is_main_file_of_project and page.markdown.context(offset) == "fence":
        return  # an example, or an agent that the user has from elsewhere

    if not is_in_header and (is_aside(page.markdown, offset) or _is_agent_elsewhere(page, name)):
        return

    message = f"Neither this pack nor Claude Code has an agent `{name}`, so {effect}."
    help = "Add the agent, or name one that exists."
    if meant:
        help = f"Did you mean `{name.removesuffix(local_name)}{meant}`?"
    yield UNKNOWN_AGENT.at(page.source, offset, message, help, doubtful=not is_certain)


def _check_agent_prefix(page: Page, offset: int, name: str) -> Iterator[Finding]:
    """Report one of the plugin's own agents that is named with some other plugin's prefix."""
    plugin = page.unit.pack.plugin
    local_name = name.partition(":")[2]
    if plugin and local_name in page.unit.index.agents:
        message = f"This plugin is called `{plugin}`, so `{name}` is some other plugin's agent, if anyone's."
        yield UNKNOWN_AGENT.at(page.source, offset, message, f"Write `{plugin}:{local_name}`.", doubtful=True)


def _check_name(page: Page, offset: int, name: str, *, is_call: bool = False) -> Iterator[Finding]:
    """Check what may be the name of a skill or a command. `is_call` says that it is given to the Skill tool."""
    index, local_name = _resolve(page.unit, name)
    if index is None:
        return
    if not is_call and _ORDINARY_WORD.fullmatch(name) and name not in index.callable:
        return
    member = index.callable.get(local_name)
    if member:
        if not member.model_may_call and member.place.path != page.unit.place.path:
            yield from _check_not_callable(page, offset, member, is_call=is_call)
        return
    if name in known.COMMANDS or local_name in index.agents or local_name in index.other_names:
        return
    if is_generic(local_name.rpartition(":")[2]) or name.endswith("-"):  # as in `test-*`
        return

    if ":" in name:
        meant = near_miss(local_name, [*index.callable, *index.agents])
        is_reference = _is_prefixed_reference(page, offset, name, local_name, meant, is_call=is_call)
    else:
        meant = index.near_miss(name)
        is_reference = _is_bare_reference(page, offset, name, meant, is_call=is_call)
    if not is_reference or _is_renamed_by_host(page.unit, local_name):
        return
    if is_aside(page.markdown, offset) or is_said_to_be_optional(page.source.text, offset + len(name)):
        return
    if _is_skill_elsewhere(page.unit, name) or any(name in other.callable for other in _neighbours(page.unit)):
        return

    rule = UNKNOWN_SKILL if is_call else UNKNOWN_COMMAND
    message = f"This pack has no skill, command or agent `{name}`, so calling it fails."
    help = "Add it, or name one that exists."
    if meant:
        help = f"Did you mean `{name.removesuffix(local_name)}{meant}`?"
    # A tool that generates a folder of commands may have been asked for only some of them.
    is_in_plugin = local_name != name
    is_certain = ":" in name and (is_call or bool(meant) or (is_in_plugin and _is_presented_as_callable(page, offset)))
    yield rule.at(page.source, offset, message, help, doubtful=not is_certain)


def _is_presented_as_callable(page: Page, offset: int) -> bool:
    """Whether a `plugin:name` has a slash or is called a prompt, and is not in a block that may be sample output."""
    if page.markdown.fence_at(offset):
        return False
    return page.source.text.endswith("/", 0, offset) or _is_called_a_prompt(page, offset)


def _is_called_a_prompt(page: Page, offset: int) -> bool:
    before, after = page.source.line_around(offset, 80)
    return bool(_KIND_BEFORE.search(before) or _KIND_AFTER.match(after))


def _is_renamed_by_host(unit: Unit, name: str) -> bool:
    """Whether this is the host's own name for a skill whose name a built-in has."""
    host = HOSTS.get(unit.pack.host)
    return host is not None and name in host.renames.values()


def _is_prefixed_reference(
    page: Page, offset: int, name: str, local_name: str, meant: str | None, *, is_call: bool
) -> bool:
    """Whether an unknown `plugin:name` is meant to be called. Scopes, labels and cache keys look the same."""
    before, after = page.source.line_around(offset)
    is_invoked = is_call or before.endswith("/")
    context = page.markdown.context(offset)
    if not is_invoked and context in ("fence", "comment"):
        return False
    if context == "fence" and not is_call and not meant and "#" in before:
        return False  # a remark beside a sample
    if not is_invoked and "<!--" in before.rpartition("-->")[2]:
        return False  # a marker, quoted in a code span
    if local_name in ("latest", "start", "end") or _TASK_RUNNER_BEFORE.search(before):
        return False
    if meant:
        return True
    if not is_invoked and _EXAMPLE_BEFORE.search(before):
        return False
    if not is_invoked and not _is_called_a_prompt(page, offset) and _is_prefix_of_other_things(page, name):
        return False
    if _LABEL_BEFORE.search(before) or (not is_invoked and _OTHER_KIND_AFTER.match(after)):
        return False

    # A plugin puts its prefix on ids of all kinds, so the prefix alone shows little.
    has_own_prefix = name.startswith(f"{page.unit.pack.plugin}:") and ":" not in local_name
    if is_invoked or (has_own_prefix and _CALL_BEFORE.search(before)):
        return True
    nearby_text = "".join(page.source.line_around(offset, 60)).replace(name, "")
    return bool(_SPEAKS_OF_PROMPTS.search(nearby_text))


def _is_prefix_of_other_things(page: Page, name: str) -> bool:
    """Whether the page has this prefix in code, or on many names, that are not the plugin's.

    A plugin is often named after a program, whose own commands and events begin alike, as `astro:page-load` does.
    """
    prefix = re.escape(name.partition(":")[0])
    strangers = set()
    for match in re.finditer(rf"(?<![\w/-]){prefix}:[\w:-]+", page.source.text):
        index, local_name = _resolve(page.unit, match[0])
        if not index or local_name in index.callable or local_name in index.agents:
            continue
        strangers.add(local_name)
        if len(strangers) >= _NAMES_OF_ANOTHER_KIND:
            return True
        before, _ = page.source.line_around(match.start())
        if page.markdown.fence_at(match.start()) and not _SPEAKS_OF_PROMPTS.search(before):
            return True
    return False


def _is_bare_reference(page: Page, offset: int, name: str, meant: str | None, *, is_call: bool) -> bool:
    """Whether an unknown name with no prefix is meant to be one of this pack's."""
    if meant:
        # A bundled page is mostly about its own subject, in which a `/word` is a route or a folder.
        return is_call or (page.is_main and _is_slip(page, offset, name, meant))
    if not is_call:
        return False
    # Outside a project, a call in a fence or a guide is an example, or a skill that the user has from elsewhere.
    return bool(page.unit.pack.project) or (page.is_main and page.markdown.context(offset) != "fence")


def _is_slip(page: Page, offset: int, name: str, meant: str) -> bool:
    """Whether `name` is a slip for `meant`. `/users` beside a skill `user` is a route, as is anything after GET."""
    differs_in_number = name.lower() != meant and name.lower() in (f"{meant}s", meant.removesuffix("s"))
    if differs_in_number and "-" not in name:
        return False
    before, _ = page.source.line_around(offset)
    _, after = page.source.line_around(offset + len(name))
    if is_route(before, after) or _is_among_routes(page, before + name + after):
        return False

    context = page.markdown.context(offset)
    if context == "fence":
        return before.strip() == "/" and "-" in name
    if before.endswith(("`/", "`")):
        return context == "code"
    return context == "prose"


def _is_among_routes(page: Page, line: str) -> bool:
    """Whether the line has several other `/words`, and none of them is a command."""
    names = set(_SLASH_COMMAND.findall(line))
    return len(names) >= _NAMES_OF_ANOTHER_KIND and names.isdisjoint({*page.unit.index.callable, *known.COMMANDS})


def is_route(before: str, after: str) -> bool:
    """Whether the words around a `/name` make it a route or a folder."""
    return bool(_ROUTE_BEFORE.search(before[-30:]) or _ROUTE_AFTER.match(after))


def is_script_or_label(before: str) -> bool:
    """Whether the words before a `prefix:name` make it a task runner's script, an event or a label."""
    return bool(_TASK_RUNNER_BEFORE.search(before) or _LABEL_BEFORE.search(before))


def _check_not_callable(page: Page, offset: int, member: Member, *, is_call: bool) -> Iterator[Finding]:
    if is_call or _is_order_to_model(page, offset):
        message = f"`{member.name}` has `disable-model-invocation`, so Claude Code refuses the model's call."
        help = "Have the person type it, or remove that key."
        may_read_the_file = not is_call and "SKILL.md" in "".join(page.source.line_around(offset))
        yield NOT_CALLABLE.at(page.source, offset, message, help, doubtful=may_read_the_file)


def _is_order_to_model(page: Page, offset: int) -> bool:
    """Whether the sentence tells the model, and not the person, to start what is named at this offset."""
    before, after = page.source.line_around(offset)
    sentence = re.split(r"[.!?] ", before)[-1]
    if before.count('"') % 2 == 1:
        sentence = before  # words in quotes are often for the person, as what introduces them says

    if _FOR_A_PERSON.search(sentence.replace("tool to", "")):
        return False
    if "Skill tool" not in sentence + after:
        if not _ORDER_BEFORE.search(sentence):
            return False
        # "Run /deploy" is as often said to the person as to the model. "Invoke" or "invoke" is not.
        if before.endswith("/") and "nvoke" not in sentence:
            return False
    return page.markdown.context(offset) in ("code", "prose")
