"""Files whose every fault is minor, because no supported host loads them where they lie, or they are someone else's."""

import os
from collections.abc import Iterator
from dataclasses import replace

from gatewright.hosts import DEFAULT_HOST
from gatewright.lint.kinds import PROMPTS
from gatewright.lint.layout import NAMED_AFTER_ANOTHER_HOST
from gatewright.lint.packs import MARKETPLACE
from gatewright.lint.rules.content import INVISIBLE, SECRET
from gatewright.lint.rules.duplicates import DUPLICATE_NAME, hiding_skill
from gatewright.lint.rules.places import NEVER_READ
from gatewright.lint.rules.portability import HOST_DROPS
from gatewright.lint.rules.required_keys import AGENT_DROPPED
from gatewright.lint.scaffolds import is_scaffold
from gatewright.lint.sniffing import is_named_like_a_document
from gatewright.lint.unit import Unit
from gatewright.report.finding import Finding
from gatewright.report.unreadable import UNREADABLE
from gatewright.text.patterns import lazy_pattern

_DEPTH_OF_A_STRAY_SKILL = 4
_SKILLS_LOCK = "skills-lock.json"
# These matter whoever wrote the file, and wherever it lies.
_NEVER_SET_ASIDE = (INVISIBLE.id, SECRET.id, UNREADABLE.id)
# What a download from GitHub unpacks to, what is kept for its history or written by a program, and a home
# that a shell did not expand.
_FOLDER_SET_ASIDE = lazy_pattern(r".+-(?:main|master)|legacy|deprecated|generated(?:-.+)?|outputs?|experiments|~")
_SAYS_IT_IS_RETIRED = lazy_pattern(r"(?i)\W*(?:deprecated|archived|obsolete|legacy notice)\b(?:\W{2}|:)")


def minor_if_set_aside(findings: Iterator[Finding], unit: Unit) -> Iterator[Finding]:
    found = list(findings)
    # Most files have no finding, and need not be judged.
    may_be_minor = any(finding.rule not in _NEVER_SET_ASIDE for finding in found)
    rules_that_matter = _rules_that_matter(unit) if may_be_minor else None
    for finding in found:
        if rules_that_matter is None or finding.rule in (*_NEVER_SET_ASIDE, *rules_that_matter):
            yield finding
        else:
            yield replace(finding, severity="warning", minor=True)


def _rules_that_matter(unit: Unit) -> tuple[str, ...] | None:
    """The few rules whose findings are not minor in this file, or None if that is all of them."""
    if _is_set_aside(unit):
        return ()
    # Until the model is given a file, the one fault that matters is that it is not.
    if unit.hosts != (DEFAULT_HOST,):
        is_misnamed_skill = unit.kind == "skill" and not unit.place.path.lower().endswith("skill.md")
        return (HOST_DROPS.id, NEVER_READ.id) if is_misnamed_skill else None
    if unit.place.why_unread:
        return (NEVER_READ.id,)
    if unit.kind == "command" and unit.pack.host == DEFAULT_HOST and hiding_skill(unit):
        return (DUPLICATE_NAME.id,)
    if unit.kind == "agent" and unit.is_for_claude and not unit.written_header and unit.claude.agent_fault:
        return (AGENT_DROPPED.id,)  # it is as likely a report that an agent wrote
    return None


def _is_set_aside(unit: Unit) -> bool:
    if unit.pack.is_unclaimed:
        # Beside a set-up for Claude Code, another program's prompts are mostly copies of it.
        return unit.files.has(unit.folders_above[-1], ".claude")
    is_a_copy = _is_installed_copy(unit) or _is_plugin_among_skills(unit) or _is_inner_marketplace(unit)
    if is_a_copy or _is_another_hosts_plugin(unit) or _is_in_a_copied_toolkit(unit) or _is_far_from_the_skills(unit):
        return True
    return is_scaffold(unit.place, unit.repository) or _is_put_away(unit) or _is_page_for_people(unit)


def _is_far_from_the_skills(unit: Unit) -> bool:
    """Whether a SKILL.md lies deep in some other folder, in a repository that has a folder for its skills."""
    *folders, top = unit.folders_above
    if unit.kind != "skill" or unit.pack.host or len(folders) < _DEPTH_OF_A_STRAY_SKILL:
        return False
    if not unit.files.has(top, "skills"):
        return False
    return not any("skill" in os.path.basename(folder).lower() for folder in folders[1:])


def _is_page_for_people(unit: Unit) -> bool:
    """Whether this is a file such as CATALOG.md among prompts, where it does no harm that it is none."""
    if unit.pack.plugin or os.path.basename(unit.place.path) in ("AGENT", "AGENT.md"):
        return False
    is_harmless = unit.kind == "agent" or (unit.kind == "command" and not unit.pack.host)
    return is_harmless and is_named_like_a_document(unit.place.path) and not unit.written_header


def _is_put_away(unit: Unit) -> bool:
    if unit.kind in PROMPTS and unit.place.is_markdown:
        openings = (unit.claude.description, unit.source.text[:80])
        if any(_SAYS_IT_IS_RETIRED.match(opening) for opening in openings):
            return True
    folders = unit.folders_above[:-1]
    if unit.pack.root in unit.pack.marketplace.values():
        # A plugin that is on offer is in use, wherever it lies.
        folders = [folder for folder in folders if folder.startswith(unit.pack.root + os.sep)]
    names = [os.path.basename(folder) for folder in folders]
    if any(name.startswith("_") for name in names):
        return True  # such as `_template` or `_test-build`
    if unit.place.why_unread and any(name.startswith(".") for name in unit.place.placement.parts[:-1]):
        return True
    if unit.kind == "skill":
        names = names[1:]  # its own folder is its name, as in `merge-main`
    return any(_FOLDER_SET_ASIDE.fullmatch(name) for name in names)


def _is_plugin_among_skills(unit: Unit) -> bool:
    """Whether a whole plugin was copied into a project's loose folder of skills, where nothing loads it."""
    pack = unit.pack
    if not pack.plugin or pack.root in pack.marketplace.values() or not unit.repository:
        return False
    is_among_skills = os.path.dirname(pack.root) == os.path.join(unit.repository, "skills")
    return is_among_skills and unit.files.has(unit.repository, ".claude")


def _is_another_hosts_plugin(unit: Unit) -> bool:
    """Whether a plugin that the marketplace leaves out lies in a folder such as `plugins-copilot`."""
    pack = unit.pack
    if not pack.plugin or not pack.marketplace or pack.root in pack.marketplace.values():
        return False
    folder_name = os.path.basename(os.path.dirname(pack.root))
    return bool(NAMED_AFTER_ANOTHER_HOST.match(folder_name.removeprefix("plugins-")))


def _is_in_a_copied_toolkit(unit: Unit) -> bool:
    """Whether this is a host's folder in a whole repository that was copied into `.claude/skills`."""
    project = unit.pack.project
    if not project or not unit.repository:
        return False
    return project.startswith(os.path.join(unit.repository, ".claude", "skills", ""))


def _is_inner_marketplace(unit: Unit) -> bool:
    """Whether a marketplace lies below the one at the repository's top, which is the one that people add."""
    if not unit.place.path.endswith("marketplace.json") or unit.repository in (None, unit.pack.root):
        return False
    return unit.files.exists(os.path.join(unit.folders_above[-1], MARKETPLACE))


def _is_installed_copy(unit: Unit) -> bool:
    """Whether `npx skills` put this skill into the project, so that its next update would undo any repair."""
    project = unit.pack.project
    if unit.kind != "skill" or not project or not unit.files.has(project, _SKILLS_LOCK):
        return False
    installed = unit.files.json_object(os.path.join(project, _SKILLS_LOCK)).get("skills")
    return isinstance(installed, dict) and unit.place.placement.parts[0] in installed
