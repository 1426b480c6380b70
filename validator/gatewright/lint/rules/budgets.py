"""Text that is longer than the room Claude Code has for it."""

from collections.abc import Iterator

from gatewright.hosts.claude import known
from gatewright.lint.rules.keys import TELLS_WHEN_TO_USE
from gatewright.lint.unit import Unit
from gatewright.report.examples import skill, skill_saying
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.terminal import counted

# A skill seldom ends with what matters most, so losing up to a third of one is not worth a warning.
_TOLERATED_LOSS = 10_000
_SMALL_CUT = 100
_CUT_OF_A_REMARK = 700
_SWITCHED_ON = {"gatewright.yaml": "lint:\n  rules: {lost-at-compaction: warning}\n"}


def _skills(count: int, keys: str = "") -> dict[str, str]:
    """An example with many skills, each with a long description."""
    text = f"---\ndescription: {'Long. ' * 200}\n{keys}---\nWork.\n"
    return {f".claude/skills/job-{number:02}/SKILL.md": text for number in range(count, 0, -1)}


DESCRIPTION_CUT = Rule(
    "description-cut",
    "error",
    f"Claude Code cuts a description at {known.DESCRIPTION_LIMIT:,} characters, counting `when_to_use`. "
    f"A loss of under {_SMALL_CUT} is a warning. So is one that spares the words on when to use the skill, and that is "
    f"minor under {_CUT_OF_A_REMARK}.",
    bad=skill("description: " + "Tidies. " * 200),
    good=skill("description: " + "Tidies. " * 190),
    is_about_size=True,
)
LISTING_FULL = Rule(
    "listing-over-budget",
    "warning",
    f"The skills' descriptions do not all fit in the model's listing. It holds about {known.LISTING_LIMIT:,} "
    f"characters on current models, of which the host's own take {known.LISTING_TAKEN_BY_HOST:,}. The rest are listed "
    "by name alone.",
    bad=_skills(25),
    good=_skills(25, "disable-model-invocation: true\n"),
    is_about_size=True,
)
LOST_AT_COMPACTION = Rule(
    "lost-at-compaction",
    "off",
    f"After compaction, Claude Code restores only the first {known.KEPT_AT_COMPACTION:,} characters of a skill. "
    f"A loss of up to {_TOLERATED_LOSS:,} is let through. Most skills finish before any compaction, so switch this "
    "on for those that guide a long conversation.",
    bad=skill_saying("Sort the entries.\n" * 1800) | _SWITCHED_ON,
    good=skill_saying("Sort the entries.\n" * 1000) | _SWITCHED_ON,
    is_about_size=True,
)


def check(unit: Unit) -> Iterator[Finding]:
    if unit.kind == "agent" or unit.is_for_others:
        return
    yield from _check_description(unit)
    yield from _check_body(unit)
    if unit.pack.host == "claude-code":
        yield from _check_listing(unit)


def _check_description(unit: Unit) -> Iterator[Finding]:
    if not unit.claude.model_may_call:
        return
    limit = known.DESCRIPTION_LIMIT
    description = unit.claude.uncut_description
    excess = len(description) - limit
    if excess > 0:
        message = f"Claude Code cuts the description at {limit:,} characters, losing the last {excess:,}."
        help = "Move the detail into the body."
        offset = unit.value_offset("description")
        kept, lost = description[:limit], description[limit:]
        spares_triggers = bool(TELLS_WHEN_TO_USE.search(kept)) and not TELLS_WHEN_TO_USE.search(lost)
        doubtful = excess < _SMALL_CUT or spares_triggers
        minor = spares_triggers and excess < _CUT_OF_A_REMARK
        yield DESCRIPTION_CUT.at(unit.source, offset, message, help, doubtful=doubtful, minor=minor)


def _check_body(unit: Unit) -> Iterator[Finding]:
    text = unit.source.text
    cut = unit.claude.body_start + known.KEPT_AT_COMPACTION
    if text[cut + _TOLERATED_LOSS :].strip():
        message = f"After compaction Claude Code loses everything from here on: {len(text) - cut:,} characters."
        help = "Keep what must last above here, and link to the rest."
        yield LOST_AT_COMPACTION.at(unit.source, cut, message, help)


def _check_listing(unit: Unit) -> Iterator[Finding]:
    """Report a full listing once, on the last skill that does not fit."""
    overflow = unit.index.name_only
    if overflow and overflow[-1] == unit.place.path:
        skills = counted(len(overflow), "skill")
        message = f"Claude Code's listing is full: the model sees about {skills} here by name alone."
        help = "Shorten descriptions, or set `disable-model-invocation: true` on those that only people start."
        yield LISTING_FULL.at(unit.source, unit.value_offset("description"), message, help)
