"""Files that lie where Claude Code does not look."""

import os
from collections.abc import Iterator

from gatewright.lint.kinds import PROMPTS
from gatewright.lint.packs import PackFile
from gatewright.lint.sniffing import has_build_file, is_readme
from gatewright.lint.unit import Unit
from gatewright.report.examples import moved, skill
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern

# _base.md, BASE_AGENT.md, TEMPLATE.md, agent-template.md
_NAME_OF_A_FORM = lazy_pattern(r"(?i)^_|^(?:base|shared|common)[-_.]|(?:^|[-_.])(?:template|partial|fragment)\.md$")
_SKILLS_IN_A_LIBRARY = 5
_FOLDERS_OF_SAMPLES = ("assets", "examples", "references", "samples", "templates")
NEVER_READ = Rule(
    "file-never-read",
    "error",
    "Claude Code does not look for a file in this place or by this name. A skill is `skills/NAME/SKILL.md`, and "
    "commands and agents end in `.md`. Outside a host's folder or a plugin, skills may be sorted into categories. "
    "A skill that is archived, or that another file sends the model to, is left alone.",
    bad=moved(skill(), ".claude/skills/docs/tidy/SKILL.md"),
    good={".claude/commands/docs/tidy.md": "Sort the entries.\n"},
)


def is_blank_form(unit: Unit) -> bool:
    """Whether a file among the agents is there to be copied or included, so that it is right that it does not load."""
    if unit.kind != "agent" or not _NAME_OF_A_FORM.search(unit.place.placement.parts[-1]):
        return False
    return bool(unit.claude.agent_fault)


def check(unit: Unit) -> Iterator[Finding]:
    reason = unit.place.why_unread
    if not reason or _is_nested_on_purpose(unit.place, unit) or _is_in_a_programs_own_format(unit):
        return
    if is_shipped_as_plugin(unit) or _is_installed_as_command(unit):
        return
    if _is_part_of_a_command(unit) or _has_copy_that_loads(unit) or _is_flat_on_purpose(unit):
        return
    if unit.place.path.endswith(".claudeignore"):
        yield from _check_ignore_file(unit, reason)
        return
    if unit.kind == "settings file" and unit.pack.plugin:
        message = "Claude Code takes no permissions or hooks from a plugin's `settings.json`."
        help = "Put hooks in `hooks/hooks.json`, and use a PreToolUse hook in place of a deny rule."
        yield NEVER_READ.at(unit.source, 0, message, help, doubtful=True)
        return
    library = _library_of(unit)
    if library:
        if library[0].path == unit.place.path:
            folder = unit.place.placement.parts[0]
            message = f"Claude Code never reads the {len(library)} skills below `{folder}/`: {reason}."
            help = "Move them up, or have a skill that loads send the model to them by their paths."
            yield NEVER_READ.at(unit.source, 0, message, help, doubtful=True)
        return
    # A file of servers can be named on the command line, and macOS forgives letter case.
    lists_servers = unit.place.path.endswith(os.sep + "mcp.json")
    may_be_bundled = unit.place.inside_skill and not unit.pack.has_one_skill
    # A folder from which the manifest lists nothing may be another host's.
    is_left_out_whole = unit.kind in unit.pack.replaced and not _has_listed_neighbour(unit)
    # Whoever installs from a collection may move the file, a script may read YAML, and other hosts read a top skill.
    is_top_skill = unit.kind == "skill" and unit.folder == unit.pack.root and bool(unit.pack.plugin)
    may_be_used_otherwise = not unit.pack.host or unit.place.path.endswith((".yaml", ".yml")) or is_top_skill
    doubtful = may_be_bundled or is_left_out_whole or may_be_used_otherwise or "Linux" in reason or lists_servers
    message = f"Claude Code never reads this {unit.kind}: {reason}."
    help = "List it in the manifest too." if unit.kind in unit.pack.replaced else "Move or rename it."
    minor = _is_not_meant_to_load(unit)
    yield NEVER_READ.at(unit.source, 0, message, help, doubtful=doubtful, minor=minor)


def _is_installed_as_command(unit: Unit) -> bool:
    """Whether a collection's README has people copy its flat skills to where such files do load."""
    if unit.pack.host or unit.kind != "skill" or len(unit.place.placement.parts) != 1:
        return False
    return ".claude/commands" in unit.files.text(os.path.join(unit.pack.root, "README.md"))


def _has_listed_neighbour(unit: Unit) -> bool:
    usual_folder = os.path.join(unit.pack.root, f"{unit.kind}s", "")
    return any(path.startswith(usual_folder) for path in unit.pack.declared)


def _is_not_meant_to_load(unit: Unit) -> bool:
    name = os.path.basename(unit.place.path)
    if is_readme(name) or name.endswith("servers.json"):
        return True
    if unit.kind == "agent" and unit.pack.plugin and name.endswith(".toml"):
        return True  # it is for Codex
    if unit.kind == "hook file":
        is_source_of_settings = bool(unit.project_settings.get("hooks"))
        return is_source_of_settings or unit.source.text.strip() == "{}"
    if unit.kind == "skill" and len(unit.place.placement.parts) > 2:
        # An author who lists nested skills in the manifest knows that the others do not load.
        category = os.path.dirname(unit.folder) + os.sep
        listed = [path for path, kind in unit.pack.declared.items() if kind == "skill"]
        return len(listed) > 1 and not any(path.startswith(category) for path in listed)
    if unit.kind not in PROMPTS or not name.endswith((".yaml", ".yml")):
        return False
    # Data that a prompt names, or that is kept in a folder of its own.
    return name in unit.index.text_that_loads or (unit.kind != "skill" and len(unit.place.placement.parts) > 1)


def _is_part_of_a_command(unit: Unit) -> bool:
    """Whether a page in a subfolder is one that a manifest leaves out so that it does not become a command."""
    if unit.kind not in unit.pack.replaced or len(unit.place.placement.parts) < 2:
        return False
    return "description" not in unit.claude.fields


def _has_copy_that_loads(unit: Unit) -> bool:
    """Whether this is `skills/NAME.md`, or a snapshot under another name, and a skill or command NAME loads."""
    parts = unit.place.placement.parts
    if unit.kind != "skill":
        return False
    if len(parts) == 1:
        command = os.path.join(unit.pack.root, "commands", parts[0])
        return unit.files.has(unit.place.path.removesuffix(".md"), "SKILL.md") or unit.files.exists(command)
    name = unit.claude.declared_name
    return len(parts) > 2 and name != parts[-2] and name in unit.index.callable


def _is_flat_on_purpose(unit: Unit) -> bool:
    """Whether `skills/NAME.md` or `skills/GROUP/NAME.md` is a form, or a page that the model is sent to by its path."""
    parts = unit.place.placement.parts
    if unit.kind != "skill" or unit.place.is_called_skill_md:
        return False
    if _NAME_OF_A_FORM.search(parts[-1]):
        return True
    if len(parts) > 1:
        return "/".join(parts) in unit.index.text_that_loads
    return f"skills/{parts[0]}" in unit.index.text_that_loads


def _is_in_a_programs_own_format(unit: Unit) -> bool:
    """Whether a program keeps a `skills` folder that no host reads, with no SKILL.md in it at all."""
    if unit.kind != "skill" or unit.pack.host or not has_build_file(unit.pack.root, unit.files):
        return False
    return not any(place.is_called_skill_md for place in unit.index.places)


def _library_of(unit: Unit) -> list[PackFile]:
    """The many nested skills that share this one's top folder, if its author keeps others where they do load."""
    parts = unit.place.placement.parts
    if unit.kind != "skill" or len(parts) < 3:
        return []
    skills = [place for place in unit.index.places if place.kind == "skill"]
    nested = [place for place in skills if place.placement.parts[0] == parts[0] and place.why_unread]
    if len(nested) < _SKILLS_IN_A_LIBRARY or all(place.why_unread for place in skills):
        return []
    return [place for place in nested if not _is_nested_on_purpose(place, unit)]


def _check_ignore_file(unit: Unit, reason: str) -> Iterator[Finding]:
    hooks = unit.files.listing(os.path.join(unit.folder, ".claude", "hooks"))
    readers = [os.path.join(unit.folder, ".claude", "settings.json"), *(entry.path for entry in hooks.values())]
    if any("claudeignore" in unit.files.text(path) or "claude-ignore" in unit.files.text(path) for path in readers):
        return  # a hook gives it its effect
    message = f"Claude Code never reads `.claudeignore`: {reason}."
    help = "List them under `permissions.deny` in `.claude/settings.json`, as `Read(PATTERN)`."
    yield NEVER_READ.at(unit.source, 0, message, help, doubtful=True)


def _is_nested_on_purpose(place: PackFile, unit: Unit) -> bool:
    """Whether a skill that lies too deep to load is a sample, or a page that the model is sent to by its path."""
    parts = place.placement.parts
    if place.kind != "skill" or len(parts) < 3 or parts[-1] != "SKILL.md":
        return False
    folders = parts[:-2]
    if any(folder.startswith(("_", ".")) or folder in _FOLDERS_OF_SAMPLES for folder in folders):
        return True
    if parts[-2] in unit.index.commands:
        return True  # a command's copy for a host that has no commands, and reads nested skills

    signposts = [f"skills/{parts[0]}/", f"../{parts[0]}/", f"{parts[-3]}/{parts[-2]}"]
    if place.inside_skill:
        parent = unit.workspace.layout.pack_folder(os.path.dirname(os.path.dirname(place.path))).skill
        text = unit.files.text(os.path.join(parent, "SKILL.md"))
        return "/SKILL.md" in text or any(f"{folder}/" in text or f"/{folder}" in text for folder in parts[1:-1])
    return any(signpost in unit.index.text_that_loads for signpost in signposts)


def is_shipped_as_plugin(unit: Unit) -> bool:
    """Whether the project is a plugin too, whose manifest names this file of its `.claude`."""
    if not unit.pack.project:
        return False
    plugin = unit.workspace.layout.pack_folder(unit.pack.project).pack
    return unit.place.path.startswith(tuple(plugin.declared))
