"""Where a skill, a command or an agent that a file names may be found."""

import os
from collections.abc import Iterator

from gatewright.lint.index import PackIndex
from gatewright.lint.packs import SHARED
from gatewright.lint.page import Page
from gatewright.lint.unit import Unit


def is_skill_elsewhere(unit: Unit, name: str) -> bool:
    """Whether a bare name is that of a skill elsewhere in the repository, which may be installed beside this pack."""
    ending = os.path.join(os.sep, name, "SKILL.md")
    paths = unit.workspace.files_by_name(unit.folders_above[-1]).get("SKILL.md", [])
    return any(path.endswith(ending) for path in paths)


def is_agent_elsewhere(page: Page, name: str) -> bool:
    """Whether the repository has a file of this name that is none of the pack's agents, but may be installed as one."""
    own = {place.path for place in page.unit.index.places}
    file_names = (f"{name}.md", f"{name}.agent.md", f"{name}.template.md")
    return any(path not in own for file_name in file_names for path in page.project_files(file_name))


def resolve(unit: Unit, name: str) -> tuple[PackIndex | None, str]:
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


def neighbours(unit: Unit) -> Iterator[PackIndex]:
    """The packs that are likely to be loaded with this one: its marketplace's plugins, or its project's `.claude`."""
    if unit.pack.host == SHARED and unit.pack.project:
        folder = os.path.join(unit.pack.project, ".claude")
        yield unit.workspace.index(unit.workspace.layout.pack_folder(folder).pack)
    for plugin in unit.pack.marketplace:
        index = unit.workspace.plugin(plugin, unit.pack)
        if index and index.pack is not unit.pack:
            yield index
