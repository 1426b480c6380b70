"""Converts the pack's skills, commands and agents to the files that another host reads."""

import frontmatter

from gatewright.hosts import OTHER_HOSTS
from gatewright.hosts.forms import Files, Part, skill
from gatewright.install.sources import name_of, renamed_pack
from gatewright.install.wording import AGENTS_LEFT_OUT, ARTIFACT_AUDITOR, AUDITOR, Wording
from gatewright.workflow_registry import WITH_STOPS

_TOOLS_THAT_READ = {"Read", "Grep", "Glob"}


def converted_pack(host: str, prefix: str, launcher: str) -> Files:
    """The whole pack in this host's formats. `launcher` is how the agent's shell runs the tool."""
    sources = renamed_pack(prefix)
    workflows = {name_of(path) for path in sources if not path.startswith("agents/")}
    wording = Wording(OTHER_HOSTS[host], prefix, launcher, workflows)
    files: Files = {}
    for path, text in sources.items():
        if _is_supporting_file(path):
            files[path] = wording.rewrite_body(path, text)
        else:
            files.update(_convert_definition(path, text, wording))
    return files


def _is_supporting_file(path: str) -> bool:
    """Whether this is an extra file in a skill's folder. Such a file has no frontmatter to convert."""
    return path.startswith("skills/") and not path.endswith("/SKILL.md")


def _convert_definition(path: str, text: str, wording: Wording) -> Files:
    """The files that stand for one skill, command or agent."""
    name = name_of(path)
    unprefixed_name = name.removeprefix(wording.prefix)
    keys, body = frontmatter.parse(text)
    description = wording.rewrite_mentions(str(keys["description"]))
    body = wording.rewrite_body(name, f"{body}\n")
    is_held = unprefixed_name in WITH_STOPS
    part = Part(name, description, body, is_held)

    forms = wording.host.forms
    if path.startswith("agents/"):
        if unprefixed_name in AGENTS_LEFT_OUT:
            return {}
        tools = {tool.strip() for tool in str(keys["tools"]).split(",")}
        if unprefixed_name == AUDITOR:
            return forms.agent(part, tools) | forms.agent(_artifact_auditor(part, wording), _TOOLS_THAT_READ)
        return forms.agent(part, tools)
    if keys.get("disable-model-invocation"):
        return forms.for_a_person(part)
    return skill(part)


def _artifact_auditor(auditor: Part, wording: Wording) -> Part:
    description = wording.rewrite_mentions("Audits for /orchestrate, and runs nothing.")
    return auditor._replace(name=auditor.name.replace(AUDITOR, ARTIFACT_AUDITOR), description=description)
