"""How Claude Code loads one skill, command or agent."""

import re
import unicodedata
from collections.abc import Container
from functools import cached_property
from typing import Any

from gatewright.hosts.claude import known
from gatewright.hosts.claude.header import HeaderReading, find_header, read_header
from gatewright.hosts.claude.tools import tool_list, tools_for_memory
from gatewright.hosts.reading import Kind, Placement
from gatewright.text.patterns import lazy_pattern
from gatewright.text.source import Source
from gatewright.text.terminal import clipped
from gatewright.text.yaml_values import Parsed, as_text

_TRUE_WORDS = ("true", "yes", "on", "1")
_FALSE_WORDS = ("false", "no", "off", "0")
_INVISIBLE_CATEGORIES = ("Cc", "Cf", "Zl", "Zp")
_ZERO_WIDTH_JOINERS = "\u200c\u200d"

_UNSAFE_IN_PLUGIN_NAME = lazy_pattern(r"[^\w-]", re.ASCII)
_VALID_ALIAS = lazy_pattern(r"[\w.:-]+")
_LINE_OF_TEXT = lazy_pattern(r"\S.*")
_EXAMPLE_TAG = lazy_pattern(r"<(/?)(example|commentary)>")
_HEADING_MARK = lazy_pattern(r"^#+\s+(?=.)")
_QUOTED_DESCRIPTION_WITH_CRLF = lazy_pattern(r"""^description: *("[^"]*\r\n[^"]*"|'[^']*\r\n[^']*')""", re.MULTILINE)


def parse_boolean(value: Any) -> bool | None:
    """A value read as a boolean, or None if Claude Code does not recognise it, and so takes it as false."""
    if isinstance(value, list | dict):
        return None
    word = as_text(value).strip().lower()
    if word in _TRUE_WORDS:
        return True
    if word in _FALSE_WORDS:
        return False
    return None


def why_never_read(kind: Kind, placement: Placement) -> str:
    """Why Claude Code does not look at a file in this place, or "" if it does."""
    if kind == "skill":
        return _why_skill_is_never_read(placement)
    extension = placement.parts[-1][-3:]
    if placement.plugin:
        extension = extension.lower()
    if extension != ".md":
        return f"it reads only {kind} files that end in `.md`"
    return ""


def _why_skill_is_never_read(placement: Placement) -> str:
    parts = placement.parts
    if len(parts) == 1:
        return "each skill needs a folder of its own, as in `skills/NAME/SKILL.md`"
    if parts[-1] != "SKILL.md":
        return "the file must be called exactly `SKILL.md`"
    if len(parts) > 2:
        return "it looks only one folder deep, at `skills/NAME/SKILL.md`"
    if parts[0].lower() == "synced" and not placement.plugin:
        return "it keeps the folder name `synced` for itself"
    return ""


def name_from_path(kind: Kind, placement: Placement) -> str:
    """The name that a skill or command gets from its path, such as `git:tidy` for commands/git/tidy.md."""
    parts = placement.parts
    folders = parts[:-1]
    if folders and kind == "skill":
        name = folders[-1]
    elif folders and parts[-1].lower() == "skill.md":
        name = ":".join(folders)
    else:
        return ":".join(parts).removesuffix(".md")
    if placement.plugin:
        return _UNSAFE_IN_PLUGIN_NAME.sub("-", name)
    return name


class Loaded:
    """A skill, command or agent as Claude Code sees it."""

    def __init__(self, source: Source, kind: Kind, placement: Placement) -> None:
        self.source = source
        self.kind = kind
        self.placement = placement
        self.bounds = find_header(source.text)
        if self.bounds:
            header = source.text[self.bounds.start : self.bounds.end]
            has_crlf = "\r\n" in source.raw[: self.bounds.end]
            self.outcome = read_header(header, has_crlf)
            self.body_start = self.bounds.body
        else:
            self.outcome = HeaderReading(Parsed())
            self.body_start = 0
        self.fields = self.outcome.fields

    def flag(self, key: str, default: bool = False) -> bool:
        """The value of a boolean key, or the default if the header lacks the key."""
        if key not in self.fields:
            return default
        return bool(parse_boolean(self.fields[key]))

    @property
    def model_may_call(self) -> bool:
        return not self.flag("disable-model-invocation")

    @property
    def person_may_call(self) -> bool:
        return self.flag("user-invocable", default=True)

    @property
    def can_be_started(self) -> bool:
        return self.model_may_call or self.person_may_call

    @property
    def declared_name(self) -> str:
        """The `name` in the header, or "" if there is none."""
        return as_text(self.fields.get("name"))

    @cached_property
    def name(self) -> str:
        """The name that Claude Code gives the file, without a plugin's prefix."""
        if self.kind != "agent":
            return name_from_path(self.kind, self.placement)
        if not self.placement.plugin:
            return self.declared_name
        *folders, file_name = self.placement.parts
        name = self.declared_name or file_name.removesuffix(".md")
        return ":".join([*folders, name])

    @property
    def full_name(self) -> str:
        return self._with_plugin_prefix(self.name)

    def _with_plugin_prefix(self, name: str) -> str:
        if self.placement.plugin:
            return f"{self.placement.plugin}:{name}"
        return name

    @property
    def agent_fault(self) -> tuple[str, str] | None:
        """The key that makes Claude Code drop this agent, and what is wrong with it."""
        if self.kind != "agent" or self.placement.plugin:  # a plugin's agents get defaults instead
            return None
        for key in ("name", "description"):
            if self.fields.get(key) in (None, ""):
                return key, f"it has no `{key}`"
            if not isinstance(self.fields[key], str):
                return key, f"its `{key}` is not text"
        if ":" in self.name:
            return "name", "its name has a colon"
        if self.name.startswith("-"):
            return "name", "its name begins with a hyphen"
        if not _hooks_are_well_formed(self.fields.get("hooks")):
            return "hooks", "its `hooks` are not a mapping from events to lists of `{matcher, hooks}`"
        return None

    @property
    def own_description(self) -> str:
        """The `description` in the header, or "" if there is none that can be used."""
        value = self.fields.get("description")
        if isinstance(value, list | dict):
            return ""
        return as_text(value).strip()

    @cached_property
    def uncut_description(self) -> str:
        """A skill's or command's description with its `when_to_use`, before it is cut to the length limit."""
        text = self.own_description or self._default_description()
        when_to_use = self.fields.get("when_to_use")
        if when_to_use in (None, ""):
            return text
        return f"{text} - {as_text(when_to_use)}"

    @property
    def is_unlisted_for_lack_of_description(self) -> bool:
        """In a plugin, the first line of the body is not enough to get a skill or a command into the listing."""
        if self.kind == "agent" or not self.placement.plugin:
            return False
        return not self.own_description and self.fields.get("when_to_use") in (None, "")

    def _default_description(self) -> str:
        """The first line of the body, which stands in for a missing description."""
        first_line = _LINE_OF_TEXT.search(self.source.text, self.body_start)
        if first_line:
            text = _HEADING_MARK.sub("", first_line[0].strip())
            return clipped(text, 100)
        if self.kind == "skill":
            return "Skill"
        return "Custom command"

    @cached_property
    def description(self) -> str:
        """The description as the model is shown it."""
        if self.kind == "agent":
            return self._agent_description()
        text = _without_invisible_characters(self.uncut_description)
        text = text.replace("<", "&lt;").replace(">", "&gt;")
        if len(text) > known.DESCRIPTION_LIMIT:
            return text[: known.DESCRIPTION_LIMIT - 1] + "…"
        return text

    def _agent_description(self) -> str:
        if self.placement.plugin:
            return _escape_all_but_examples(self.own_description) or f"Agent from {self.placement.plugin} plugin"
        value = self._description_with_crlf_breaks() or self.fields.get("description")
        return as_text(value).replace("\\n", "\n")

    def _description_with_crlf_breaks(self) -> Any:
        """A quoted description that spans CRLF line ends, or None if there is none.

        Claude Code's parser takes CRLF inside quotes for two line ends, and so keeps a break that LF would fold.
        """
        entry = _QUOTED_DESCRIPTION_WITH_CRLF.search(self.source.raw[:20_000])
        if not entry or self.outcome.requoted:
            return None
        header = entry[0].replace("\r\n", "\n\n")
        return read_header(header).fields.get("description")

    def listing(self, taken: Container[str] = ()) -> str:
        """The line that tells the model of this file, or "" if none does. A `name` in `taken` is not shown."""
        if self.kind == "agent":
            return f"- {self.full_name}: {self.description} (Tools: {self._listed_tools()})"
        if not self.model_may_call or self.is_unlisted_for_lack_of_description:
            return ""
        if self.kind == "skill" and self.fields.get("paths"):
            return ""
        alias = self._alias(taken)
        if alias:
            return f"- {self.full_name} ({alias}): {self.description}"
        return f"- {self.full_name}: {self.description}"

    def _alias(self, taken: Container[str]) -> str:
        """The second name that a skill is listed with if its `name` is not its folder's, or ""."""
        alias = self.declared_name
        if self.kind != "skill" or alias == self.name or alias in taken:
            return ""
        if alias in known.COMMANDS and not self.placement.plugin:
            return ""
        if not _VALID_ALIAS.fullmatch(alias):
            return ""
        return self._with_plugin_prefix(alias)

    def _listed_tools(self) -> str:
        allowed = tool_list(self.fields.get("tools"))
        allowed += [tool for tool in tools_for_memory(self.fields) if tool not in allowed]
        denied = tool_list(self.fields.get("disallowedTools"))
        if allowed and "*" not in allowed:
            remaining = [tool for tool in allowed if tool not in denied]
            return ", ".join(remaining) or "None"
        if denied:
            return f"All tools except {', '.join(denied)}"
        return "All tools"


def _escape_all_but_examples(text: str) -> str:
    """Escape `<` as in a plugin's agent, where `<example>` and `<commentary>` are kept if they are all closed."""
    open_tags: list[str] = []
    for slash, tag in _EXAMPLE_TAG.findall(text):
        if slash and open_tags[-1:] == [tag]:
            open_tags.pop()
        else:
            open_tags.append(slash + tag)
    if open_tags:
        return re.sub(r"<(?!\d)", "&lt;", text)
    return re.sub(r"<(?!\d|/?(?:example|commentary)>)", "&lt;", text)


def _without_invisible_characters(text: str) -> str:
    """Replace each run of invisible characters with one space, and each lone surrogate with U+FFFD."""
    if text.isprintable():
        return text
    marked = []
    for character in text:
        category = unicodedata.category(character)
        if category in _INVISIBLE_CATEGORIES and character not in _ZERO_WIDTH_JOINERS:
            marked.append("\0")
        elif category == "Cs":
            marked.append("\ufffd")
        else:
            marked.append(character)
    return re.sub("\0+", " ", "".join(marked))


def _hooks_are_well_formed(hooks: Any) -> bool:
    if hooks is None:
        return True
    if not isinstance(hooks, dict):
        return False
    for event, groups in hooks.items():
        if event in known.HOOK_EVENTS and not _is_list_of_hook_groups(groups):
            return False
    return True


def _is_list_of_hook_groups(groups: Any) -> bool:
    if not isinstance(groups, list):
        return False
    return all(isinstance(group, dict) and "hooks" in group for group in groups)
