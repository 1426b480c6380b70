"""Keys of a hook, or of its group, that Claude Code accepts and does not act on."""

from collections.abc import Iterator
from typing import Any

from gatewright.hosts.claude import known
from gatewright.hosts.claude.hooks import PLUGIN_SESSION_END_SECONDS, Hook
from gatewright.lint.kinds import PROMPTS
from gatewright.lint.rules.keys import KEY_WITHOUT_EFFECT, MISSPELT_KEY, UNKNOWN_KEY
from gatewright.lint.rules.setup.hook_commands import script_texts
from gatewright.lint.rules.setup.tree import Tree
from gatewright.report.finding import Finding
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import near_miss
from gatewright.text.terminal import clipped
from gatewright.text.yaml_values import KeyPath

_GROUP_KEYS = ("matcher", "hooks")
# A script often makes the same test itself.
_FILTERS = ("matcher", "if")
_CAP_ON_A_QUICK_HOOK = 10
_WAITS = lazy_pattern(r"\b(?:sleep|setTimeout|curl|wget|https?|fetch|push|rsync|ssh|np[mx]|docker|claude -p)\b")
# Only a key whose name promises an effect is reported. The rest are labels, or are for another host or release.
_ADVICE = (
    (lazy_pattern(r"(?i)(?:en|dis)abled?|active"), "To switch a hook off, remove it."),
    (lazy_pattern(r"(?i)env|environment"), "Set the variable in the command, or under `env` in the settings."),
    (lazy_pattern(r"(?i)cwd|work(?:ing)?_?dir\w*"), "Begin the command with `cd`."),
    (lazy_pattern(r"(?i)timeout_?m\w+"), "Write `timeout`, in seconds."),
    (lazy_pattern(r"(?i)(?:run_?in_?)?background"), "Write `async`."),
    (lazy_pattern(r"(?i)block\w*|(?:fail|stop|abort)_?on\w+"), "To stop the tool, have the command exit with 2."),
    (
        lazy_pattern(r"(?i)conditions?|when|filters?|tools?(?:_?names?)?|(?:file_?)?(?:pattern|path|glob)s?|files"),
        "Narrow the hook with its group's `matcher`, or with an `if` such as `Edit(*.ts)`.",
    ),
)


def check(tree: Tree, hook: Hook) -> Iterator[Finding]:
    hook_keys = tuple(known.data("claude-shapes")["hook"][hook.fields["type"]]["properties"])
    yield from _check_object(tree, hook.path, hook.fields, ("type", *hook_keys), _GROUP_KEYS, "the hook's group")
    is_first_of_group = hook.path[-1] == 0
    if is_first_of_group:
        yield from _check_object(tree, hook.path[:2], hook.group, _GROUP_KEYS, hook_keys, "each hook of the group")

    # A session starts about once anyway.
    if hook.fields.get("once") and tree.unit.kind not in PROMPTS and hook.event != "SessionStart":
        message = "Claude Code ignores `once` here, and runs this hook every time."
        help = "Have the command leave a mark that it has run."
        yield tree.at(KEY_WITHOUT_EFFECT, (*hook.path, "once"), message, help, doubtful=True)
    if _is_ended_early(tree, hook):
        message = (
            f"Claude Code ends a plugin's SessionEnd hook after {PLUGIN_SESSION_END_SECONDS} seconds, "
            "whatever its `timeout`."
        )
        help = 'If it needs longer, add `"async": true`. Otherwise remove `timeout`.'
        minor = _seems_quick(tree, hook)
        yield tree.at(KEY_WITHOUT_EFFECT, (*hook.path, "timeout"), message, help, doubtful=True, minor=minor)


def _seems_quick(tree: Tree, hook: Hook) -> bool:
    """Whether a hook's `timeout` is only a cap: it is a few seconds, or its scripts wait for nothing."""
    if hook.fields["timeout"] <= _CAP_ON_A_QUICK_HOOK:
        return True
    texts = script_texts(tree.unit, hook.fields.get("command", ""))
    return bool(texts) and not any(_WAITS.search(text) for text in texts)


def _is_ended_early(tree: Tree, hook: Hook) -> bool:
    if hook.event != "SessionEnd" or not tree.unit.pack.plugin or hook.fields.get("async"):
        return False
    return bool(hook.fields.get("timeout", 0) > PLUGIN_SESSION_END_SECONDS)


def _check_object(
    tree: Tree,
    path: KeyPath,
    fields: dict[str, Any],
    own_keys: tuple[str, ...],
    other_keys: tuple[str, ...],
    other_place: str,
) -> Iterator[Finding]:
    """Check the keys of a hook or of a group. `other_keys` are those that belong in `other_place`."""
    for key, value in fields.items():
        if key in own_keys or key in tree.unit.config.allowed_keys or _asks_for_nothing(key, value):
            continue
        ignores = f"Claude Code ignores `{clipped(key)}` here."
        meant = near_miss(key, own_keys)
        if key in other_keys:
            yield tree.at(
                KEY_WITHOUT_EFFECT, (*path, key), ignores, f"Move it to {other_place}.", doubtful=key in _FILTERS
            )
        elif meant and meant not in fields:
            yield tree.at(MISSPELT_KEY, (*path, key), ignores, f"Did you mean `{meant}`?")
        else:
            for pattern, advice in _ADVICE:
                if pattern.fullmatch(key):
                    yield tree.at(UNKNOWN_KEY, (*path, key), ignores, advice)


def _asks_for_nothing(key: str, value: Any) -> bool:
    if key in ("enabled", "active"):
        return value is True
    return value in (False, None, "", "*", [], {}) or not key[:1].isalpha()
