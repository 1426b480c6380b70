"""Where a file lies, and whether its name is free."""

import os
import re
from collections.abc import Iterator

from gatewright.hosts.claude import known
from gatewright.lint.discovery import is_archived
from gatewright.lint.kinds import PROMPTS
from gatewright.lint.packs import PackFile
from gatewright.lint.sniffing import has_build_file, is_readme
from gatewright.lint.unit import Unit
from gatewright.report.examples import agent, moved, skill
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern

_COMMAND = "Sort the entries.\n"
# A project that has its own way of doing these means to replace the host's.
_REPLACEABLE = {
    "changelog", "code-review", "debug", "deep-research", "diff", "insights", "memory", "plan", "pr-comments",
    "release-notes", "reset", "review", "run", "security-review", "simplify", "stats", "status", "verify",
}  # fmt: skip
# Few people would miss these, and the ones that the host only documents are mostly second names for others.
_SELDOM_TYPED = {
    "batch", "bug", "dataviz", "focus", "goal", "mobile", "peers", "plugin-authoring", "powerup", "radio", "stickers",
    "tasks", "team-onboarding", "tui", *known.data("claude-code")["documented-commands"],
}  # fmt: skip
_ASKS_NOT_TO_BE_CHOSEN = lazy_pattern(r"(?i)\W*(?:only (?:in|for|by|from)|internal|deprecated|alias|do not)\b")
# _base.md, BASE_AGENT.md, TEMPLATE.md, agent-template.md
_NAME_OF_A_FORM = lazy_pattern(r"(?i)^_|^(?:base|shared|common)[-_.]|(?:^|[-_.])(?:template|partial|fragment)\.md$")
# In English, Japanese, Chinese and Korean.
_WORD_FOR_SKILL = "(?i:skill|\u30b9\u30ad\u30eb|\u6280\u80fd|\uc2a4\ud0ac)"
_SHORT_BODY = 200
_SKILLS_IN_A_LIBRARY = 5
_FOLDERS_OF_SAMPLES = ("assets", "examples", "references", "samples", "templates")
_DOCUMENT_NAMES = ("readme.md", "changelog.md", "claude.md")

NEVER_READ = Rule(
    "file-never-read",
    "error",
    "Claude Code does not look for a file in this place or by this name. A skill is `skills/NAME/SKILL.md`, and "
    "commands and agents end in `.md`. Outside a host's folder or a plugin, skills may be sorted into categories. "
    "A skill that is archived, or that another file sends the model to, is left alone.",
    bad=moved(skill(), ".claude/skills/docs/tidy/SKILL.md"),
    good={".claude/commands/docs/tidy.md": _COMMAND},
)
ACCIDENTAL_COMMAND = Rule(
    "accidental-command",
    "warning",
    "Every Markdown file in commands/ becomes a command and is listed to the model, a README too.",
    bad={".claude/commands/README.md": "# About these commands\n"},
    good={".claude/commands/update-readme.md": "Update the README.\n"},
)
UNTYPABLE = Rule(
    "name-cannot-be-typed",
    "error",
    "A name with a space cannot be typed. Claude Code takes the first word as the name and the rest as arguments.",
    bad=moved(skill(), ".claude/skills/tidy up/SKILL.md"),
    good=moved(skill(), ".claude/skills/tidy-up/SKILL.md"),
)
DUPLICATE_NAME = Rule(
    "duplicate-name",
    "error",
    "Two files claim one name. Only one of two agents loads. A skill hides a command, and in a plugin a command hides "
    "a skill. Two skills both load in Claude Code under their folders' names, but Gemini CLI keeps one.",
    bad=agent() | agent(file="second"),
    good=agent() | {".claude/agents/second.md": "---\nname: second\ndescription: Checks a plan.\n---\nCheck it.\n"},
)
DUPLICATE_DESCRIPTION = Rule(
    "duplicate-description",
    "warning",
    "Two skills or two agents have one description, so the model has only their names to choose by.",
    bad=agent(name="second", file="second") | agent(),
    good=agent() | skill("description: Checks a patch."),
)
HIDES_BUILTIN = Rule(
    "name-hides-builtin",
    "warning",
    "A skill, command or agent has the name of a built-in one, and wins over it. A plugin's are prefixed and hide "
    "nothing. Names that teams mean to replace, such as `/review`, and ones that few people type are minor, as is one "
    "that the project documents.",
    bad={".claude/commands/compact.md": _COMMAND},
    good={".claude/commands/docs/compact.md": _COMMAND},
    depends_on_installation=True,
)


def is_blank_form(unit: Unit) -> bool:
    """Whether a file among the agents is there to be copied or included, so that it is right that it does not load."""
    if unit.kind != "agent" or not _NAME_OF_A_FORM.search(unit.place.placement.parts[-1]):
        return False
    return bool(unit.claude.agent_fault)


def check_place(unit: Unit) -> Iterator[Finding]:
    reason = unit.place.why_unread
    if not reason or _is_nested_on_purpose(unit.place, unit) or _is_in_a_programs_own_format(unit):
        return
    if _is_shipped_as_plugin(unit) or _is_installed_as_command(unit):
        return
    if _is_part_of_a_command(unit) or _has_copy_that_loads(unit) or _is_flat_on_purpose(unit):
        return
    if unit.place.path.endswith(".claudeignore"):
        yield from _check_ignore_file(unit, reason)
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
    # Whoever installs from a collection may move the file, and a script may read YAML.
    may_be_used_otherwise = not unit.pack.host or unit.place.path.endswith((".yaml", ".yml"))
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
    if unit.kind == "hook file":
        is_source_of_settings = bool(unit.project_settings.get("hooks"))
        return is_source_of_settings or unit.source.text.strip() == "{}"
    if unit.kind == "skill" and len(unit.place.placement.parts) > 2:
        # An author who lists nested skills in the manifest knows that the others do not load.
        category = os.path.dirname(unit.folder) + os.sep
        listed = [path for path, kind in unit.pack.declared.items() if kind == "skill"]
        return len(listed) > 1 and not any(path.startswith(category) for path in listed)
    # Data that a prompt names.
    return unit.kind in PROMPTS and name.endswith((".yaml", ".yml")) and name in unit.index.text_that_loads


def _is_part_of_a_command(unit: Unit) -> bool:
    """Whether a page in a subfolder is one that a manifest leaves out so that it does not become a command."""
    if unit.kind not in unit.pack.replaced or len(unit.place.placement.parts) < 2:
        return False
    return "description" not in unit.claude.fields


def _has_copy_that_loads(unit: Unit) -> bool:
    """Whether `skills/NAME.md` lies beside `skills/NAME/SKILL.md`."""
    if unit.kind != "skill" or len(unit.place.placement.parts) != 1:
        return False
    return unit.files.has(unit.place.path.removesuffix(".md"), "SKILL.md")


def _is_flat_on_purpose(unit: Unit) -> bool:
    """Whether `skills/NAME.md` is a form to copy, or a page that the model is sent to by its path."""
    if unit.kind != "skill" or len(unit.place.placement.parts) != 1:
        return False
    [name] = unit.place.placement.parts
    return bool(_NAME_OF_A_FORM.search(name)) or f"skills/{name}" in unit.index.text_that_loads


def _is_in_a_programs_own_format(unit: Unit) -> bool:
    """Whether a program keeps a `skills` folder that no host reads, with no SKILL.md in it at all."""
    if unit.kind != "skill" or unit.pack.host or not has_build_file(unit.pack.root, unit.files):
        return False
    return not any(place.path.lower().endswith("skill.md") for place in unit.index.places)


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


def check(unit: Unit) -> Iterator[Finding]:
    name = unit.claude.name
    if unit.kind == "command" and _is_documentation(unit):
        message = f"Claude Code makes this file the command `/{unit.claude.full_name}` and lists it to the model."
        yield ACCIDENTAL_COMMAND.at(unit.source, 0, message, "Move it out of the commands folder.")
    if unit.kind != "agent" and " " in name and unit.claude.person_may_call:
        words = name.split() or [""]
        message = f"Typing `/{name}` in Claude Code looks for `/{words[0]}`."
        yield UNTYPABLE.at(unit.source, 0, message, "Use hyphens in the name.", doubtful=not unit.pack.host)
    if not unit.pack.plugin and not unit.is_for_others and not _may_get_a_prefix(unit):
        yield from _check_builtin(unit, name)
    if unit.pack.host == "claude-code":
        yield from _check_description(unit)


def _may_get_a_prefix(unit: Unit) -> bool:
    """Whether a file lies deep in a repository, from where an installer may put it under any name, or nowhere."""
    return not unit.pack.host and unit.repository not in (None, unit.pack.root, unit.folder)


def _check_description(unit: Unit) -> Iterator[Finding]:
    first = unit.index.described_alike.get(unit.place.path)
    if not first or _ASKS_NOT_TO_BE_CHOSEN.match(unit.claude.description):
        return
    if unit.files.real(first.path) != unit.files.real(unit.place.path):
        message = f"{_path_in_pack(unit, first)} has the same description, so the model cannot tell which to use."
        yield DUPLICATE_DESCRIPTION.at(unit.source, unit.value_offset("description"), message, "Say how they differ.")


def _is_documentation(unit: Unit) -> bool:
    """Whether a file among the commands is a README or the like, and was not written as a command."""
    file_name = unit.place.placement.parts[-1]
    if file_name.lower() not in _DOCUMENT_NAMES:
        return False
    if "description" in unit.claude.fields or "$ARGUMENTS" in unit.source.text:
        return False
    stem = os.path.splitext(file_name)[0]
    return stem.isupper() or unit.claude.name.endswith("readme")


def _check_builtin(unit: Unit, name: str) -> Iterator[Finding]:
    if unit.kind == "agent" and name in known.AGENTS:
        shown = f"agent `{name}`"
    elif unit.kind != "agent" and name in known.COMMANDS:
        shown = f"`/{name}`"
    else:
        return

    if name in known.NEVER_REPLACED and unit.pack.project_unless_home:
        message = f"In a project, Claude Code keeps its own {shown}, so this one is never used."
    elif not unit.pack.host:
        message = f"Once it is copied into `.claude`, this hides Claude Code's own {shown}."
    else:
        message = f"This hides Claude Code's own {shown}."
    help = "Rename it, or suppress this with your reason."
    is_expendable = unit.kind != "agent" and (name in _REPLACEABLE or name in _SELDOM_TYPED)
    # A plugin that is kept in `.claude` reaches its users with a prefix.
    minor = is_expendable or _is_shipped_as_plugin(unit) or _is_documented(unit, name)
    yield HIDES_BUILTIN.at(unit.source, unit.value_offset("name"), message, help, minor=minor)


def _is_documented(unit: Unit, name: str) -> bool:
    """Whether the project tells people of its own command by this name, and so chose the name knowingly."""
    paths = [os.path.join(unit.folders_above[-1], document) for document in ("README.md", "CLAUDE.md")]
    return unit.kind != "agent" and any(f"`/{name}`" in unit.files.text(path) for path in paths)


def _is_shipped_as_plugin(unit: Unit) -> bool:
    """Whether the project is a plugin too, whose manifest names this file of its `.claude`."""
    if not unit.pack.project:
        return False
    plugin = unit.workspace.layout.pack_folder(unit.pack.project).pack
    return unit.place.path.startswith(tuple(plugin.declared))


def check_duplicates(unit: Unit) -> Iterator[Finding]:
    if unit.place.inside_skill:
        return
    if unit.kind == "skill" and unit.pack.plugin:
        yield from _check_hidden_by_command(unit)
    elif unit.kind == "command" and not unit.pack.plugin:
        yield from _check_hidden_by_skill(unit)
    yield from _check_namesakes(unit)


def _check_hidden_by_command(unit: Unit) -> Iterator[Finding]:
    command = unit.index.commands.get(unit.claude.name)
    if not command or unit.place.why_unread:
        return
    if f"{unit.claude.name}/SKILL.md" in unit.files.text(command.place.path):
        return  # a command that sends the model to the skill's file hides it on purpose
    if f"commands/{unit.claude.name}.md" in unit.source.text:
        return  # the skill only wraps the command, for a host that has no commands
    message = (
        f"In a plugin the command wins: {_path_in_pack(unit, command.place)} takes `/{unit.claude.full_name}`, "
        "and the model never sees this skill."
    )
    yield DUPLICATE_NAME.at(
        unit.source, 0, message, "Rename or remove one.", minor=_adds_nothing_to(unit, command.place)
    )


def _adds_nothing_to(unit: Unit, command: PackFile) -> bool:
    """Whether a skill is a copy of this command, or a shorter text that tells of it."""
    is_shorter = len(unit.source.text) < len(unit.files.text(command.path))
    return _is_copy_of(unit, command) or (is_shorter and f"/{unit.claude.full_name}" in unit.source.text)


def _check_hidden_by_skill(unit: Unit) -> Iterator[Finding]:
    if unit.claude.name not in unit.index.skill_folders:
        return
    winner = unit.index.callable.get(unit.claude.name)
    if not winner or winner.place.kind != "skill":
        return
    if _only_forwards_to_skill(unit) or _is_copy_of(unit, winner.place):
        return
    is_in_category = len(winner.place.placement.parts) != 2
    if unit.pack.host or not is_in_category:
        message = f"The skill in {_path_in_pack(unit, winner.place)} has this name, so the command never runs."
        yield DUPLICATE_NAME.at(unit.source, 0, message, "Rename or remove one.", doubtful=not unit.is_for_claude)


def _is_copy_of(unit: Unit, other: PackFile) -> bool:
    """Whether a long body stands in the other file too, so that it is no matter which of them wins."""
    body = unit.source.text[unit.markdown.body :].strip()
    return len(body) > _SHORT_BODY and body in unit.files.text(other.path)


def _only_forwards_to_skill(unit: Unit) -> bool:
    """Whether a command just starts the skill of its name, so that nothing is lost when the skill wins."""
    name = unit.claude.name
    body = unit.source.text[unit.markdown.body :]
    if re.search(rf"{re.escape(name)}\W{{0,4}}{_WORD_FOR_SKILL}|(?i:skill)\W{{1,4}}{re.escape(name)}\b", body):
        return True
    return f"\n{name} $ARGUMENTS" in body


def _check_namesakes(unit: Unit) -> Iterator[Finding]:
    name = unit.claude.name
    if unit.kind == "skill":
        name = unit.claude.declared_name or name
    other = _find_namesake(unit, name)
    if not other:
        return

    if unit.kind == "skill":
        effect = "Gemini CLI and OpenCode keep only one, and Claude Code tells them apart by folder"
        is_certain = "gemini" in unit.hosts or "opencode" in unit.hosts
    else:
        effect = "Claude Code loads only one of them"
        are_installed_together = bool(unit.pack.host) or os.path.dirname(other.path) == unit.folder
        is_certain = "claude-code" in unit.hosts and are_installed_together
    message = f"{_path_in_pack(unit, other)} is also called `{name}`. {effect}."
    yield DUPLICATE_NAME.at(unit.source, unit.value_offset("name"), message, "Rename one.", doubtful=not is_certain)


def _find_namesake(unit: Unit, name: str) -> PackFile | None:
    """Another file of this kind with this name. A symbolic link to the same file does not count."""
    path = unit.place.path
    members = unit.index.namesakes(unit.kind, name)
    if not any(member.place.path == path for member in members):
        return None
    for member in members:
        if is_archived(member.place) or is_archived(unit.place):
            continue
        if member.place.path != path and unit.files.real(member.place.path) != unit.files.real(path):
            return member.place
    return None


def _path_in_pack(unit: Unit, place: PackFile) -> str:
    return os.path.relpath(place.path, unit.pack.root).replace(os.sep, "/")
