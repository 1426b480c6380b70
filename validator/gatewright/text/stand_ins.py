"""Names that an author wrote for the reader to replace, such as `path/to/file` and `your-skill`.

There are degrees, since a skill is written for any project and a plan for one, where `[id]/page.tsx` is real.
"""

from gatewright.text.patterns import lazy_pattern

_ALWAYS = r"path/to|your_|(?:your|foo|bar)\b|x{3}|n{3}|y{4}"
_IN_A_TICKED_TASK = lazy_pattern(rf"(?i)(?:^|/)(?:{_ALWAYS})")
_IN_A_PLAN = lazy_pattern(rf"(?i)(?:^|/)(?:{_ALWAYS}|(?:example|name|xx?)\b)")
_IN_A_SKILL = lazy_pattern(
    rf"(?i)(?:^|/)(?:{_ALWAYS}|(?:foo|my|some)[-_]|\w+[-_]name[./])"  # my-skill, file_name.py
    r"|[{}<>$*\[\]|\u2026]|\.\.\."  # <file>, $NAME, src/...
    r"|(?-i:[a-z]N(?:ame)?\b|\b(?:My|Your)[A-Z])"  # componentName, stepN.md, MyScraper.ts
    r"|(?-i:\b(?:N{2,}|X{2,}|YYYY)\b|X\.[XY]\b)"  # ADR-NNN-topic.md
    r"|(?-i:\b(?:SCRIPT|FILE|FILENAME|NAME|ID|SLUG|DATE)\.\w)"  # scripts/SCRIPT.py
)
_GENERIC = lazy_pattern(
    r"(?i)(?:url|link|path|file|filename|image|page|screenshot|example|name)\d?\.\w+"
    r"|(?:[^/]*[-_])?(?:name|type|agent|skill|command|string|example|x)"
)


def is_stand_in(name: str) -> bool:
    """Whether a name in a skill, a command or an agent is a stand-in."""
    return bool(_IN_A_SKILL.search(name))


def is_stand_in_for_a_plan(path: str, *, is_ticked: bool = False) -> bool:
    """Whether a path in a plan is a stand-in."""
    # Finished work is seldom an illustration, so a ticked task gets less benefit of the doubt.
    if is_ticked:
        return bool(_IN_A_TICKED_TASK.search(path))
    return bool(_IN_A_PLAN.search(path))


def is_generic(name: str) -> bool:
    """Whether it only names a kind of thing, as `image.png` does. It may still be real, so look for it first."""
    return bool(_GENERIC.fullmatch(name))
