"""Variables and named arguments that Claude Code leaves as they are written."""

import re
from collections.abc import Iterator

from gatewright.hosts.claude.body import argument_names
from gatewright.lint.asides import is_aside
from gatewright.lint.unit import Unit
from gatewright.report.examples import skill_saying
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import near_miss
from gatewright.text.source import Edit

NOT_EXPANDED = Rule(
    "variable-not-expanded",
    "error",
    "A variable reaches the model as written. A path needs braces; `${CLAUDE_PLUGIN_ROOT}` works only in a plugin, "
    "and `${CLAUDE_SKILL_DIR}` only in a skill. Nothing is expanded under `env` in the settings.",
    bad=skill_saying("Work in $CLAUDE_SKILL_DIR/."),
    good=skill_saying("Work in ${CLAUDE_SKILL_DIR}/."),
)

_VARIABLE = lazy_pattern(
    r"\$(?P<brace>\{)?(?P<name>CLAUDE_(?:SKILL_DIR|PLUGIN_ROOT|PLUGIN_DATA|SESSION_ID))\b(?(brace)\})"
)
_BASE_DIR = lazy_pattern(r"\{baseDir\}/(?P<first>[\w.-]*)")
_VARIABLE_IN_PATH = lazy_pattern(r"\$\{(?P<name>CLAUDE_\w+)\}/")
_PATH_VARIABLES = ("CLAUDE_SKILL_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_PROJECT_DIR")
_NAMED_ARGUMENT = lazy_pattern(r"(?<!\\)\$(?P<name>[A-Za-z]\w*)")
# A skill with such a description shows paths in the reader's plugin.
_ABOUT_PLUGINS = lazy_pattern(
    r"(?i)\b(?:in|into|for|to) (?:an? |Claude Code )*plugins?\b"
    r"|\b(?:creat|writ|build|author|develop|scaffold|validat)\w*,?(?: [\w,/-]+){0,4} (?:plugin|hook)s?\b"
)
_NEARBY = 200
_IF_SET = lazy_pattern(r"^\S+ \(?(?:if|when) (?:it is )?set\b")


def check(unit: Unit) -> Iterator[Finding]:
    if unit.kind == "skill" and unit.source.has(b"{baseDir}"):
        yield from _check_base_dir(unit)
    if unit.kind != "agent" and "arguments" in unit.claude.fields:
        yield from _check_named_arguments(unit)
    if unit.source.has(b"CLAUDE_"):
        yield from _check_misspelt_variables(unit)
        yield from _check_unexpanded_variables(unit)


def _check_base_dir(unit: Unit) -> Iterator[Finding]:
    use = _BASE_DIR.search(unit.source.text, unit.claude.body_start)
    if use:
        message = "Claude Code leaves `{baseDir}` as written, so the model must guess the path."
        # Other hosts do expand it, and some skills define it themselves for a folder of the user's.
        minor = not unit.pack.host or not unit.files.has(unit.folder, use["first"])
        help = "Write `${CLAUDE_SKILL_DIR}`."
        yield NOT_EXPANDED.at(unit.source, use.start(), message, help, doubtful=True, minor=minor)


def _check_named_arguments(unit: Unit) -> Iterator[Finding]:
    names = argument_names(unit.claude.fields.get("arguments"))
    if not names:
        return
    for match in _NAMED_ARGUMENT.finditer(unit.source.text, unit.claude.body_start):
        if match["name"] in names:
            continue
        meant = near_miss(match["name"], names)
        if meant and unit.markdown.context(match.start()) == "prose":
            message = f"Claude Code leaves `{match[0]}` as written: it is not among `arguments`."
            yield NOT_EXPANDED.at(unit.source, match.start(), message, f"Did you mean `${meant}`?")


def _check_misspelt_variables(unit: Unit) -> Iterator[Finding]:
    for match in _VARIABLE_IN_PATH.finditer(unit.source.text):
        name = match["name"]
        if name in _PATH_VARIABLES:
            continue
        meant = near_miss(name, _PATH_VARIABLES)
        if meant:
            message = f"Claude Code has no variable `{name}`, and leaves it as written."
            yield NOT_EXPANDED.at(unit.source, match.start(), message, f"Did you mean `{meant}`?")


def _check_unexpanded_variables(unit: Unit) -> Iterator[Finding]:
    for match in _VARIABLE.finditer(unit.source.text, unit.claude.body_start):
        name = match["name"]
        edits = []
        if name == "CLAUDE_SKILL_DIR" and unit.kind != "skill":
            cause = "it is set only in a skill"
            help = "Make this a skill, or use a path from the project's root."
        elif name.startswith("CLAUDE_PLUGIN") and not unit.pack.plugin and unit.pack.host:
            if _is_about_plugins(unit):
                continue
            cause = "it is set only in a plugin"
            help = "In a skill, write `${CLAUDE_SKILL_DIR}`."
        elif not match["brace"]:
            cause = "it has no braces"
            help = f"Write `${{{name}}}`."
            if unit.source.text.startswith("/", match.end()) and not unit.source.text.endswith("\\", 0, match.start()):
                edits.append(Edit(*match.span(), f"${{{name}}}"))
        else:
            continue
        if not _is_meant_literally(unit, match):
            message = f"Claude Code leaves `{match[0]}` as written: {cause}."
            minor = _is_only_spoken_of(unit, match)
            yield NOT_EXPANDED.at(unit.source, match.start(), message, help, minor=minor, edits=edits)


def _is_only_spoken_of(unit: Unit, match: re.Match[str]) -> bool:
    """Whether prose tells what a script reads, or what to write in a skill, and does not use the variable itself."""
    if unit.markdown.fence_at(match.start()):
        return False
    writes_skills = match["name"] == "CLAUDE_SKILL_DIR" and unit.kind != "skill" and "SKILL.md" in unit.source.text
    return writes_skills or match["name"] == "CLAUDE_PLUGIN_DATA"


def _is_about_plugins(unit: Unit) -> bool:
    """Whether a project's own file speaks of paths in plugins, because it teaches them or the project makes them."""
    project = unit.pack.project
    makes_plugins = project is not None and unit.files.has(project, ".claude-plugin")
    return makes_plugins or bool(_ABOUT_PLUGINS.search(unit.claude.description))


def _is_meant_literally(unit: Unit, match: re.Match[str]) -> bool:
    """Text about writing hooks or plugins names these variables without meaning to use them."""
    before, after = unit.source.line_around(match.start())
    if before.endswith("`") and after.startswith("`", len(match[0])):
        return True
    has_default = f"${{{match['name']}:" in unit.source.text[max(0, match.start() - _NEARBY) : match.end() + _NEARBY]
    is_echoed = before.endswith("echo ") and not match["brace"]
    is_tested = before.endswith(('-z "', '-n "')) and not after.startswith("/", len(match[0]))
    if has_default or is_echoed or is_tested or _IF_SET.search(after):
        return True

    fence = unit.markdown.fence_at(match.start())
    if not fence:
        return is_aside(unit.markdown, match.start())
    is_in_comment = before.lstrip().startswith("#")
    return is_in_comment or fence.language in ("json", "yaml", "markdown", "md") or "#!/" in fence.content
