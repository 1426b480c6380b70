"""Whether the words around a name show that it is something to call, and not a route, a label or an id."""

import re

from gatewright.hosts.claude import known
from gatewright.lint.asides import titles_above
from gatewright.lint.lookup import resolve
from gatewright.lint.page import Page
from gatewright.text.patterns import lazy_pattern

_NAMES_OF_ANOTHER_KIND = 3
# Only ASCII, as Korean and Japanese join their next word straight on.
NAME = r"(?a:[A-Za-z][\w-]*(?::[\w-]+)*)"
# `/name`, where it is not part of a path.
SLASH_COMMAND = lazy_pattern(rf"/(?<![^\s`(\"'*]/)({NAME})(?![\w/<{{*:-]|\.\w)", re.ASCII)

# These match the text around a name, on its line.
_ORDER_BEFORE = lazy_pattern(r"(?i)\b(?:invoke|call|load|use|run|execute)s?:? (?:the )?(?:skill |command )?[`*]*/?$")
# "Use" is an order, where "uses" may as well be said of a preset.
_CALL_BEFORE = lazy_pattern(r"(?i)\b(?:(?:invoke|call|run|execute|spawn|launch)s?|use|load):? (?:the )?[`*]*$")
_TASK_RUNNER_BEFORE = lazy_pattern(r"\b(?:npm|pnpm|yarn|bun|make|rake|docker|image)\b.{0,20}$")
_EXAMPLE_BEFORE = lazy_pattern(r"(?i)\be\.g\b|\bex(?:amples?)?\W*:|\bfor example\b")
_LABEL_BEFORE = lazy_pattern(r"(?i)\b(?:event|scope|label|key|tag|channel|topic)s?\W+$")
_ROUTE_BEFORE = lazy_pattern(r"\b(?:GET|POST|PUT|PATCH|DELETE|route|endpoint|path|folder|directory|cd)\b")
_ROUTE_AFTER = lazy_pattern(r"\W* (?:route|endpoint|path|folder|directory|page)")
_SPEAKS_OF_PROMPTS = lazy_pattern(r"(?i)skill|agent|command")
# "the agent `kit:job`" and "the `kit:job` skill"
_KIND_BEFORE = lazy_pattern(r"(?i)(?:skill|agent|command)s?(?:_type| tool with| named| called)?\W*$")
_KIND_AFTER = lazy_pattern(r"(?i)[\w:-]+\W+(?:slash |sub-?)?(?:skill|agent|command)")
# "the `kit:default` workflow"
_OTHER_KIND_AFTER = lazy_pattern(r"(?i)[\w:-]+\W+(?:workflow|preset|profile|template|config|label|event|id|key|tag)\b")
# "This is invoked through the Skill tool by `kit:start`"
_NAMES_THE_CALLER = lazy_pattern(r"\bby (?:[`*/]|$)")
_FOR_A_PERSON = lazy_pattern(
    r"(?i)\b(?:users?|person|they|them|suggest|recommend|tell|ask|can|may|not|never|don't|to)\b"
)
# "## What this skill does not do", "Never:"
_TITLE_OF_WHAT_NOT_TO_DO = lazy_pattern(r"(?i)(?:\bnot|n['\u2019]t|\bnever)(?: (?:to )?(?:do|use))?\W*$")
# "Don't invoke the `", "never spawn it with subagent_type: ". A comma or a dash begins what to do instead.
_PROHIBITION_BEFORE = lazy_pattern(
    r"(?i)(?:\bnot|n['\u2019]t|\bnever)\W+(?:invoke|call|run|use|require|spawn|launch|pass|set|write)\b"
    r"(?:(?! - |\b(?:before|without|until|unless|instead)\b)[^.,;\u2013\u2014]){0,40}$"
)
_MAY_NOT_BE_INSTALLED = lazy_pattern(
    r"(?i)\bskills? (?:is|are) optional\b|\b(?:if|when) (?:they are |it is )?(?:not |un)?(?:available|installed)\b"
)
_MARKED_AS_WRONG = lazy_pattern(r"(?i)[\u274c\u2717]|\b(?:wrong|incorrect)\W*(?:[:)]|$)|\bwill fail\b")


def is_counter_example(page: Page, offset: int) -> bool:
    """Whether the line names this only to say that it must not be called."""
    before, after = page.source.line_around(offset)
    return bool(_PROHIBITION_BEFORE.search(before) or _MARKED_AS_WRONG.search(before + after))


def is_in_optional_section(page: Page, offset: int) -> bool:
    """Whether the section that holds this offset allows that the skills which it names are not installed."""
    text = page.source.text
    start = max(text.rfind("\n#", 0, offset), 0)
    end = text.find("\n#", offset)
    return bool(_MAY_NOT_BE_INSTALLED.search(text, start, end if end >= 0 else len(text)))


def is_presented_as_callable(page: Page, offset: int) -> bool:
    """Whether a `plugin:name` comes with an order to run it."""
    before, _ = page.source.line_around(offset)
    is_a_prompt = before.endswith("/") or _is_called_a_prompt(page, offset)
    return is_a_prompt and bool(_CALL_BEFORE.search(before.removesuffix("/")))


def may_be_sample(page: Page, offset: int) -> bool:
    """Whether a name is in a block that may be sample output, or is given as an example."""
    before, _ = page.source.line_around(offset)
    return bool(page.markdown.fence_at(offset) or _EXAMPLE_BEFORE.search(before))


def _is_called_a_prompt(page: Page, offset: int) -> bool:
    before, after = page.source.line_around(offset, 80)
    return bool(_KIND_BEFORE.search(before) or _KIND_AFTER.match(after))


def is_prefixed_reference(
    page: Page, offset: int, name: str, local_name: str, meant: str | None, *, is_call: bool
) -> bool:
    """Whether an unknown `plugin:name` is meant to be called. Scopes, labels and cache keys look the same."""
    before, after = page.source.line_around(offset)
    is_invoked = is_call or before.endswith("/")
    context = page.markdown.context(offset)
    if not is_invoked and context in ("fence", "comment"):
        return False
    if not is_invoked and "<!--" in before.rpartition("-->")[2]:
        return False  # a marker, quoted in a code span
    if local_name in ("latest", "start", "end") or _TASK_RUNNER_BEFORE.search(before):
        return False
    if not is_invoked and _EXAMPLE_BEFORE.search(before):
        return False
    if meant:
        return True
    if not is_invoked and not _is_called_a_prompt(page, offset) and _is_prefix_of_other_things(page, name):
        return False
    if _LABEL_BEFORE.search(before) or (not is_invoked and _OTHER_KIND_AFTER.match(after)):
        return False

    # A plugin puts its prefix on ids of all kinds, so the prefix alone shows little.
    has_own_prefix = name.startswith(f"{page.unit.pack.plugin}:") and ":" not in local_name
    if is_invoked or (has_own_prefix and _CALL_BEFORE.search(before)):
        return True
    nearby_text = "".join(page.source.line_around(offset, 60)).replace(name, "")
    return bool(_SPEAKS_OF_PROMPTS.search(nearby_text))


def _is_prefix_of_other_things(page: Page, name: str) -> bool:
    """Whether the page has this prefix in code, or on many names, that are not the plugin's.

    A plugin is often named after a program, whose own commands and events begin alike, as `astro:page-load` does.
    """
    prefix = re.escape(name.partition(":")[0])
    strangers = set()
    for match in re.finditer(rf"(?<![\w/-]){prefix}:[\w:-]+", page.source.text):
        index, local_name = resolve(page.unit, match[0])
        if not index or local_name in index.callable or local_name in index.agents:
            continue
        strangers.add(local_name)
        if len(strangers) >= _NAMES_OF_ANOTHER_KIND:
            return True
        before, _ = page.source.line_around(match.start())
        if page.markdown.fence_at(match.start()) and not _SPEAKS_OF_PROMPTS.search(before):
            return True
    return False


def is_bare_reference(page: Page, offset: int, name: str, meant: str | None, *, is_call: bool) -> bool:
    """Whether an unknown name with no prefix is meant to be one of this pack's."""
    if meant:
        # A bundled page is mostly about its own subject, in which a `/word` is a route or a folder.
        return is_call or (page.is_main and _is_slip(page, offset, name, meant))
    if not is_call:
        return False
    # Outside a project, a call in a fence or a guide is an example, or a skill that the user has from elsewhere.
    return bool(page.unit.pack.project) or (page.is_main and page.markdown.context(offset) != "fence")


def _is_slip(page: Page, offset: int, name: str, meant: str) -> bool:
    """Whether `name` is a slip for `meant`. `/users` or `/healthz` is a route, as is anything after GET."""
    differs_in_number = name.lower() != meant and name.lower() in (f"{meant}s", f"{meant}z", meant.removesuffix("s"))
    if differs_in_number and "-" not in name:
        return False
    before, _ = page.source.line_around(offset)
    _, after = page.source.line_around(offset + len(name))
    if before.lstrip().startswith("|") and name[0].isupper():
        return False  # a table of endpoints
    if re.search(rf"\w/{re.escape(name)}\b", before + after):
        return False  # the end of another path on the line, so a file
    if meant in SLASH_COMMAND.findall(before + after):
        return False  # whoever writes both on one line is comparing them
    if is_route(before, after) or _is_among_routes(page, before + name + after):
        return False

    context = page.markdown.context(offset)
    if context == "fence":
        return before.strip() == "/" and "-" in name
    if before.endswith(("`/", "`")):
        return context == "code"
    return context == "prose"


def _is_among_routes(page: Page, line: str) -> bool:
    """Whether the line has several other `/words`, and none of them is a command."""
    names = set(SLASH_COMMAND.findall(line))
    return len(names) >= _NAMES_OF_ANOTHER_KIND and names.isdisjoint({*page.unit.index.callable, *known.COMMANDS})


def is_route(before: str, after: str) -> bool:
    """Whether the words around a `/name` make it a route or a folder."""
    return bool(_ROUTE_BEFORE.search(before[-30:]) or _ROUTE_AFTER.match(after))


def is_script_or_label(before: str) -> bool:
    """Whether the words before a `prefix:name` make it a task runner's script, an event or a label."""
    return bool(_TASK_RUNNER_BEFORE.search(before) or _LABEL_BEFORE.search(before))


def is_order_to_model(page: Page, offset: int) -> bool:
    """Whether the sentence tells the model, and not the person, to start what is named at this offset."""
    before, after = page.source.line_around(offset)
    if before.count("`") % 2 == 1 and ". " in before.rpartition("`")[2]:
        return False  # whole sentences in a code span are a message to print
    sentence = re.split(r"[.!?] ", before)[-1]
    if before.count('"') % 2 == 1:
        sentence = before  # words in quotes are often for the person, as what introduces them says

    if _FOR_A_PERSON.search(sentence.replace("tool to", "")) or _NAMES_THE_CALLER.search(sentence):
        return False
    if any(_TITLE_OF_WHAT_NOT_TO_DO.search(title) for title in titles_above(page.source.text, offset)):
        return False
    if "Skill tool" not in sentence + after:
        if not _ORDER_BEFORE.search(sentence):
            return False
        # "Run /deploy" is as often said to the person as to the model. "Invoke" or "invoke" is not.
        if before.endswith("/") and "nvoke" not in sentence:
            return False
    return page.markdown.context(offset) in ("code", "prose")
