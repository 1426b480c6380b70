"""Whether a word in a file stands for a skill, a command or an agent, judged by the text around it."""

import re
from typing import Literal

from gatewright.lint.calling import is_route, is_script_or_label
from gatewright.lint.change.removed import Named
from gatewright.text.markdown import LIST_LINE, Markdown

Form = Literal["call", "words"]
"""A call is syntax that fails once the name is gone. Words only speak of it, and may mean something else."""

_PROSE_SUFFIXES = (".md", ".mdx", ".mdc", ".markdown", ".txt", ".rst", ".adoc")
_DATA_SUFFIXES = (".json", ".jsonc", ".yaml", ".yml", ".toml")
_PLAIN_LANGUAGES = ("", "text", "txt", "markdown", "md", "bash", "sh", "shell", "console")

# These match the text before a name or after it, on its line.
_SLASH_BEFORE = re.compile(r"""(?:^|[\s`(\["'*|>“]|\\n)/$""")
_MORE_OF_AN_ADDRESS = re.compile(r"[/<{#=]|\?\w|\.\w|:[\w{]")
_ADDRESS_BEFORE = re.compile(
    r"""(?:\]\(|\]: *|\b(?:href|src|to|action|url|uri)\W+|\b(?:ls|rm|mkdir|cp|mv|curl|WORKDIR|COPY)(?: \S+)* )/$"""
)
_SPEAKS_OF_A_PROMPT = re.compile(r"(?i)claude|prompt|skill|command|\b(?:run|type|use|try|invoke)\b")
_ITEMS = r"""(?:["']?[\w:.*-]+["']?, *)*["']?"""
_SKILL_BEFORE = re.compile(
    r"""\b(?:Skill|SlashCommand)\((?:\{? *(?:skill|command) *[:=] *)?["']?/?$"""
    rf"""|(?:^[\s{{-]*|["'])skills?["']? *[:=] *\[?{_ITEMS}$"""
    r"""|\bSkill tool (?:with|to \w+) (?:the |skill:? )?["`]$"""
)
_AGENT_BEFORE = re.compile(
    rf"""\b(?:Agent|Task)\({_ITEMS}$"""
    r"""|\b(?:subagent_type|agent_type)\W{1,12}$"""
    rf"""|(?:^[\s{{-]*|["'])agents?["']? *[:=] *\[?{_ITEMS}$"""
    r"""|(?:@agent-|--agent[ =]["']?)$"""
)
_MATCHER_BEFORE = re.compile(r"""\bmatcher["']?: *["']?[\w:|^(-]*$""")
_ITEM_BEFORE = re.compile(r"""\s*(?:- +["']?|["'])$""")
_ITEM_LINE = re.compile(r"""\s*(?:- |"[^"]*"(?:,|: *"|$)|$)""")
_SKILL_LIST = re.compile(r"""\s*"?(?:skills|commands|skillOverrides)"?: *[\[{]?\s*$""")
_AGENT_LIST = re.compile(r"""\s*"?agents"?: *\[?\s*$""")
_END_OF_VALUE = re.compile(r"""["'`)\],|$]| *(?:$|#|\*\)|-)|:\*""")
_EVENT = re.compile(r"\b(?:Subagent|Session|Pre|Post|UserPrompt|Permission|Notification|Stop)[A-Za-z]*(?=\"?:)")
_FIRST_IN_ROW = re.compile(r"\s*(?:[-*+]|\d+\.|\||#+) *[`*\[]*$")
_END_OF_LABEL = re.compile(r"[`*\]]| *(?:$|[|:(\u2013\u2014]|- )")
_COMPARISON_BEFORE = re.compile(r"""(?:==?|\bin) *[\[(]?["']$""")


def form_of_prefixed_name(markdown: Markdown, start: int, end: int) -> Form | None:
    """The form of `plugin:name`. Scripts, labels and cache keys look the same."""
    before, after = _around(markdown, start, end)
    if _MORE_OF_AN_ADDRESS.match(after) or is_script_or_label(before):
        return None
    return "call"


def is_used_as_name(text: str, named: Named) -> bool:
    """Whether a text marks this word as a name somewhere, so that it means the same where it is left bare."""
    marks = "`|(?<![\\w/.])/"
    if named.plugin:
        marks += f"|{re.escape(named.plugin)}:"
    return bool(re.search(rf"(?:{marks}){re.escape(named.name)}(?![\w/-]|\.\w)", text))


def form_of_name(markdown: Markdown, start: int, end: int, named: Named, *, is_known_name: bool) -> Form | None:
    """The form of a name that has no prefix, or None if it is an ordinary word or a route."""
    before, after = _around(markdown, start, end)
    if _MORE_OF_AN_ADDRESS.match(after) and not after.startswith("</"):
        return None
    if _is_value_of_a_key(markdown, start, before, after, named):
        return "call"
    if before.endswith("/"):
        is_typed = not named.is_agent and _is_slash_command(markdown, start, before, after)
        return "call" if is_typed else None
    if before.endswith((".", ":", "\\")):
        return None  # the end of a longer name
    if _is_spoken_of(markdown, start, before, after, named):
        return "words"
    if not is_known_name or not _is_distinctive(named.name) or _is_code(markdown, start):
        return None
    # This is last, as it searches the whole file.
    return None if _is_also_a_program(markdown.source.text, named.name) else "words"


def is_prose(path: str) -> bool:
    return path.lower().endswith(_PROSE_SUFFIXES)


def is_program(path: str) -> bool:
    return not is_prose(path) and not path.lower().endswith(_DATA_SUFFIXES)


def _around(markdown: Markdown, start: int, end: int) -> tuple[str, str]:
    before, _ = markdown.source.line_around(start, 200)
    _, after = markdown.source.line_around(end, 200)
    return before, after


def _is_code(markdown: Markdown, offset: int) -> bool:
    if not is_prose(markdown.source.path):
        return True
    fence = markdown.fence_at(offset)
    return fence is not None and fence.language not in _PLAIN_LANGUAGES


def _is_slash_command(markdown: Markdown, start: int, before: str, after: str) -> bool:
    if not _SLASH_BEFORE.search(before) or _ADDRESS_BEFORE.search(before) or is_route(before, after):
        return False
    # In a program, a string that begins with a slash is a route unless its line shows otherwise.
    if _is_code(markdown, start) and before.endswith(("'/", '"/', "(/")):
        return bool(_SPEAKS_OF_A_PROMPT.search(before.replace(".use(", "")))
    return True


def _is_value_of_a_key(markdown: Markdown, start: int, before: str, after: str, named: Named) -> bool:
    """Whether the name is given to a tool, a permission rule, a header's key, a manifest's list or a hook's matcher."""
    text = markdown.source.text
    key = (_AGENT_BEFORE if named.is_agent else _SKILL_BEFORE).search(before)
    if key:
        # "agent: review the diff" is a sentence.
        is_bare_value = before.endswith(" ") and "-" not in named.name and "--agent" not in key[0]
        return not is_bare_value or bool(_END_OF_VALUE.match(after))
    if named.is_agent and _MATCHER_BEFORE.search(before):
        events = _EVENT.findall(text, 0, start)
        return bool(events) and events[-1].startswith("Subagent")
    if not is_program(markdown.source.path) and _ITEM_BEFORE.fullmatch(before) and _END_OF_VALUE.match(after):
        lines_above = text[max(0, start - 20_000) : start].split("\n")[:-1]
        opener = next((line for line in reversed(lines_above) if not _ITEM_LINE.match(line)), "")
        return bool((_AGENT_LIST if named.is_agent else _SKILL_LIST).match(opener))
    return False


def _is_distinctive(name: str) -> bool:
    return bool(re.search(r"\w[-_:]\w", name))


def _is_spoken_of(markdown: Markdown, start: int, before: str, after: str, named: Named) -> bool:
    noun = "(?:sub-?)?agent" if named.is_agent else "(?:skill|command)"
    is_marked = before.endswith(("`", "*", '"', "'", "[")) and after.startswith(("`", "*", '"', "'", "]"))
    is_distinctive = _is_distinctive(named.name)

    # "the build command" is ordinary English, and "the build skill" is not.
    noun_after = re.match(rf"(?i)[`*\"'\]]* ({noun})\b", after)
    if noun_after and (is_marked or is_distinctive):
        return noun_after[1].lower() != "command" or is_distinctive or named.kind == "command"
    if noun_after and noun_after[1].lower() != "command" and re.search(r"(?i)\bthe $", before):
        return True
    if re.search(rf"(?i)(?<![\w-]){noun}s?[*:]* [`*\"']*$", before) and (is_marked or is_distinctive):
        return True

    if _is_code(markdown, start):
        # A hook's script may compare a name with what the event gives it.
        speaks_of_kind = re.search(f"(?i){noun}", before)
        return is_marked and bool(speaks_of_kind) and (is_distinctive or bool(_COMPARISON_BEFORE.search(before)))
    if _is_also_a_program(markdown.source.text, named.name):
        is_distinctive = False
    if is_distinctive and is_marked and before.endswith(("`", "**")):
        return True
    if is_distinctive and named.is_agent and before.endswith("@"):
        return True
    is_label = _FIRST_IN_ROW.fullmatch(before) and _END_OF_LABEL.match(after)
    if is_label and (is_distinctive or _is_in_list_of(noun, markdown, start)):
        return True
    return is_distinctive and _is_in_list_of(noun, markdown, start) and bool(LIST_LINE.match(before + "x"))


def _is_also_a_program(text: str, name: str) -> bool:
    """Whether the text runs or installs something of this name. A skill is often named after the tool that it uses."""
    name = re.escape(name)
    as_command = rf"(?m)(?:^ *(?:\$ )?|`){name} +(?:-+[a-z]|[a-z]+\b(?<!skill)(?<!agent))"
    as_package = rf"(?:install|npx|import)\b.* {name}\b|{name}`? (?:CLI|package|library|tool|is (?:not )?installed)\b"
    return bool(re.search(f"{as_command}|{as_package}", text))


def _is_in_list_of(noun: str, markdown: Markdown, offset: int) -> bool:
    """Whether the heading above, or the head of the table, names this kind of thing."""
    heading = markdown.heading_above(offset - len(markdown.source.line_around(offset)[0]) - 1)
    titles = [heading.title] if heading else []
    for head, *rows in markdown.tables:
        if rows and head.start <= offset < rows[-1].start + len(markdown.source.line_around(rows[-1].start)[1]):
            titles += head.cells
    return any(re.search(rf"(?i)\b{noun}s?\b", title) for title in titles)
