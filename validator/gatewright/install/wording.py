"""Rewrites the pack's prose, which is written for Claude Code, so that it is true on another host."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from gatewright.hosts import Host
from gatewright.text.markdown import Markdown
from gatewright.text.sections import find_section, read_sections
from gatewright.text.source import Source
from gatewright.workflow_registry import WITH_STOPS

# The builder relies on Claude Code's reports from subagents, and the planner must start subagents of its own.
AGENTS_LEFT_OUT = ("gatewright-builder", "gatewright-planner")
# No hook holds /orchestrate on these hosts, so it gets a copy of the auditor to which the host gives no shell.
AUDITOR = "gatewright-auditor"
ARTIFACT_AUDITOR = "gatewright-artifact-auditor"

# The program's name in a command such as `gatewright check`.
_PROGRAM_NAME = re.compile(r"(?<=`)gatewright(?= [a-z])")
# For example: " with the Skill tool".
_CLAUDE_CODE_TOOL = re.compile(r" (?:with|through|using) the `?(?:Agent|Skill)`? tool")
_TABLE_ROW_OF_LEFT_OUT_AGENT = re.compile(rf"^ *\|.*(?:{'|'.join(AGENTS_LEFT_OUT)}).*\n", re.MULTILINE)

_PROMOTION_TITLE = "A new agent or skill"
_PROMOTION_BY_HAND = """
Nothing records a verdict or installs an artifact on this host, so there is no builder and no request to approve.

1. The architect designs it, in the format that this host reads.
2. The coder writes it in a folder of its own, without running it or building an artifact.
3. The evaluator and the auditor each judge that folder. Findings go back to the coder until both pass.
4. Show the person the folder and both verdicts, and stop. They install it themselves.

"""


@dataclass(frozen=True)
class Wording:
    """The rewriting for one installation.

    `launcher` is how the agent's shell runs the tool. `workflows` are the names that a user can type.
    """

    host: Host
    prefix: str
    launcher: str
    workflows: Collection[str]

    def rewrite_mentions(self, text: str) -> str:
        """Spell each mention of a workflow, such as /plan, as it is typed on this host."""
        names = "|".join(re.escape(name) for name in self.workflows)
        mention = rf"""
            (?<![\w/.>*-])   # not the end of a path, as in docs/plan
            /({names})
            (?![\w/-]|\.\w)  # not the start of a longer name, as in /plan.md
        """
        return re.sub(mention, lambda match: self.host.as_typed(match[1]), text, flags=re.VERBOSE)

    def rewrite_body(self, name: str, text: str) -> str:
        """Rewrite the instructions of the skill, command or agent with this name."""
        text = _TABLE_ROW_OF_LEFT_OUT_AGENT.sub("", text)
        text = _CLAUDE_CODE_TOOL.sub("", text)
        if name == f"{self.prefix}orchestrate-guide":
            text = _replace_section(text, _PROMOTION_TITLE, _PROMOTION_BY_HAND)
            text = text.replace(AUDITOR, ARTIFACT_AUDITOR)
        arguments = self.host.forms.arguments.format(command=f"`/{name}`")
        text = text.replace("$ARGUMENTS", arguments)

        notes = self._notes(name.removeprefix(self.prefix), text)
        if notes:
            bullets = "".join(f"- {note}\n" for note in notes)
            text = f"{text.rstrip()}\n\n## In {self.host.title}\n\n{bullets}"

        text = self.rewrite_mentions(text)
        # The replacement is a function so that a backslash in the launcher's path is not read as an escape.
        return _PROGRAM_NAME.sub(lambda _: self.launcher, text)

    def _notes(self, name: str, text: str) -> list[str]:
        """What the model must be told about this host, at the end of the named file."""
        notes = []
        if name in WITH_STOPS:
            notes.append(f"Where a note from the hook says to run gatewright, the program is `{self.launcher}`.")
            notes.append("Without such a note the hook is not running, and these stops are advisory.")
            if not self.host.proves_typing:
                notes.append(
                    "Even with it they are advisory, as this host cannot prove who typed an approval. Say so once."
                )
        if name == "orchestrate":
            notes.append("These stops are advisory: no hook holds them here. Say so once, and keep them yourself.")
            notes.append("No trail is stored, so take the status from this conversation and not from the tool.")
        if name == "gatewright-coder":
            notes.append("Write a new agent or skill in this host's format. Build no artifact: reply with its folder.")
        if self.launcher.startswith(".") and _PROGRAM_NAME.search(text):
            notes.append("The tool's path starts from the project's root.")
        return notes


def _replace_section(text: str, title: str, content: str) -> str:
    """Put `content` in place of what stands under the heading with this title, if there is one."""
    source = Source("", text.encode())
    section = find_section(read_sections(Markdown(source)), title)
    if section is None:
        return text
    return source.text[: section.start] + content + source.text[section.end :]
