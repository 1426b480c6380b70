"""Links, images and anchors."""

import os
from collections.abc import Iterator

from gatewright.lint.anchors import Anchors
from gatewright.lint.asides import has_nested_sample, is_in_nested_sample, titles_above
from gatewright.lint.claims import is_said_to_be_optional, may_be_absent
from gatewright.lint.kinds import PROMPTS
from gatewright.lint.moved import has_common_name, moved_file, path_from
from gatewright.lint.page import EXAMPLE_GUIDE, Page, linked_markdown
from gatewright.lint.sniffing import is_manual
from gatewright.report.examples import skill_saying
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.links import Link, link_candidates
from gatewright.text.patterns import lazy_pattern
from gatewright.text.source import Edit, UnreadableError
from gatewright.text.stand_ins import is_generic, is_stand_in
from gatewright.text.terminal import clipped

BROKEN_LINK = Rule(
    "broken-link",
    "error",
    "A link or an image points to a file that is not there. Links in code, placeholders, badges and web addresses "
    "are left alone. A link from a command or an agent, which may mean the user's project, is a warning, "
    "and is reported only if the text says to read it, or its folder or a file of its name is there. A link is minor "
    "if it leaves the repository, lacks only `.md`, or is in a bundled page that is long or that leads by it to a "
    "folder or out of the skills.",
    bad=skill_saying("See [the guide](reference/guide.md).") | EXAMPLE_GUIDE,
    good=skill_saying("See [the guide](references/guide.md). Cite as [title](URL) or `[a](b.md)`.") | EXAMPLE_GUIDE,
)
BROKEN_ANCHOR = Rule(
    "broken-anchor",
    "error",
    "A link names a heading that the file does not have. Anchors are made as GitHub makes them. It is minor "
    "where a model finds the section anyway: the anchor still spells the start of a heading, or is in a bundled page "
    "or a long file.",
    bad=skill_saying("See [the order](references/guide.md#sort-order).") | EXAMPLE_GUIDE,
    good=skill_saying("See [the order](references/guide.md#date-order).") | EXAMPLE_GUIDE,
)

_EXTERNAL_TARGET = lazy_pattern(
    r"[a-zA-Z][\w+.-]*:"  # a scheme, such as https:
    r"|[/~@]"  # an absolute path, a home folder or a package
    r"|www\.|[\w.-]+\.(?:com|org|io|net|dev|ai)(?:/|$)"  # a web address without a scheme
    r"|[\w.+-]+@"  # an email address
)
# It ends in an extension or a slash, or begins with `./` or `../`.
_LIKE_A_PATH = lazy_pattern(r"\.[A-Za-z]\w{0,9}$|/$|^\.\.?/")
# A command or an agent that links to one of these, in any language, shows what to write in the user's project.
_USUAL_DOCUMENT = lazy_pattern(
    r"(?:README|API|CHANGELOG|CODE_OF_CONDUCT|CONTRIBUTING|LICEN[CS]E|SECURITY)(?:[-._][a-zA-Z]{2}){0,2}\.\w+"
)
# `[![Coverage](https://...)](`, whose target is for people who click on it.
_BADGE_BEFORE = lazy_pattern(r"\[!\[[^\]]*\]\(https?:[^\s]*\)\]\($")
_QUOTED_EXAMPLE_BEFORE = lazy_pattern(r'(?i)(?:\be\.g\.|\bexample|\bsuch as|\blike)[,:]? ["\u201c][^"\u201d]*$')
# "Use relative links: [a](", or a sentence in quotes after a colon, for the agent to write.
_SHOWS_HOW_TO_LINK = lazy_pattern(r'(?i)\b(?:relative|absolute) links?\b[^.]*: \[|: ["\u201c][^"\u201d]*$')
_SAMPLE_IMAGE = lazy_pattern(r"(?i)(?:example|placeholder)\.(?:png|jpe?g|gif|svg)$")
_READ_BEFORE = lazy_pattern(r"(?i)\b(?:read|see|follow|load|consult|refer to|per|\w+ed in)\b[^.]{0,80}\]\($")
# other/SKILL.md, other/references/forms.md
_FILE_OF_A_SKILL = lazy_pattern(r"\w[^/]*(?:/[^/]+){1,2}")
_BACKSLASH_ESCAPE = lazy_pattern(r"\\(\W)")
_LINE_SUFFIX = lazy_pattern(r":\d+(-\d+)?$")
# GitHub's `#L10-L20`, or a route such as `#/home`.
_LINE_OR_ROUTE_FRAGMENT = lazy_pattern(r"l\d+(-l\d+)?|[/!].*")


def check(page: Page) -> Iterator[Finding]:
    anchors_by_path = {page.path: Anchors(page.markdown)}
    for link in link_candidates(page.source.text, page.markdown.body):
        if _EXTERNAL_TARGET.match(link.target):
            continue
        finding = _check_link(page, link, anchors_by_path)
        # The context needs a parse, so it is asked for last.
        if not finding or page.markdown.context(link.offset) != "prose":
            continue
        before, _ = page.source.line_around(link.offset)
        if not _BADGE_BEFORE.search(before) and not _is_sample(page, link, before):
            yield finding


def _is_sample(page: Page, link: Link, before: str) -> bool:
    """Whether the link only shows what to write: in a quoted example, in a sample document, or by its name."""
    if _QUOTED_EXAMPLE_BEFORE.search(before) or _SAMPLE_IMAGE.search(link.target):
        return True
    if _SHOWS_HOW_TO_LINK.search(before):
        return True
    if before.startswith(">") and "example" in titles_above(page.source.text, link.offset)[0].lower():
        return True
    return is_in_nested_sample(page.markdown, link.offset)


def _check_link(page: Page, link: Link, anchors_by_path: dict[str, Anchors]) -> Finding | None:
    target = _BACKSLASH_ESCAPE.sub(lambda match: match[1], link.target)
    address, _, fragment = target.partition("#")
    if not address:
        if page.is_template_or_example:
            return None
        return _check_anchor(page, link, fragment, anchors_by_path[page.path], "This file")

    root, relative = page.split_path_variable(_unquote(address.partition("?")[0]))
    if is_stand_in(relative):
        return None
    found = _find_target(page, root, relative)
    if not found:
        return _check_dead_link(page, link, relative, root)
    path, spelt = found
    if page.is_template_or_example:
        return None  # the link is for the document that is made from it
    if not relative.startswith(spelt):
        return page.wrong_case(link.offset, relative, spelt)

    page.follow(path)
    if not fragment or not path.endswith(".md"):
        return None
    if path not in anchors_by_path:
        try:
            anchors_by_path[path] = Anchors(linked_markdown(page.unit.files.read(path)))
        except UnreadableError:
            return None
    return _check_anchor(page, link, fragment, anchors_by_path[path], f"`{relative}`")


def _find_target(page: Page, root: str | None, relative: str) -> tuple[str, str] | None:
    """The target's full path, and `relative` in the letter case that it has on disk."""
    unit = page.unit
    if root:
        folders = [root]
    else:
        folders = [page.folder, unit.folder]
        if unit.pack.project:
            folders.append(unit.pack.project)
    if unit.kind not in PROMPTS:
        folders += unit.folders_above

    found = page.find(relative, folders)
    if not found and ":" in relative:
        return page.find(_LINE_SUFFIX.sub("", relative), folders)
    return found


def _check_dead_link(page: Page, link: Link, relative: str, root: str | None) -> Finding | None:
    unit = page.unit
    if not _LIKE_A_PATH.search(relative) or is_generic(os.path.basename(relative)) or page.is_template_or_example:
        return None
    if page.markdown.context(link.offset) != "prose":
        return None

    shown = f"`{clipped(relative, 100)}`"
    real_folder = os.path.dirname(unit.files.real(page.path))
    if real_folder != page.folder and page.find(relative, [real_folder]):
        if unit.kind not in PROMPTS:
            return None
        message = f"{shown} lies beside the real file, and is not found through this symbolic link."
        help = "Give a path that works from both places, or link the whole folder."
        return BROKEN_LINK.at(page.source, link.offset, message, help, doubtful=True, minor=_is_a_picture(relative))

    suggestion = page.suggestion(relative)
    if not suggestion and _is_example_or_output(page, relative):
        return None
    if _is_beyond_the_pack(page, relative) or is_said_to_be_optional(page.source.text, link.offset + len(link.target)):
        return None

    if unit.kind in ("command", "agent"):
        starts_here = relative.startswith(("./", "../")) and not _may_be_in_a_sample(page, link, relative)
        may_mean_the_project = not root and not starts_here
        if may_mean_the_project and not _is_meant_to_be_followed(page, link, relative):
            return None
    else:
        may_mean_the_project = unit.kind == "skill" and _is_project_file(relative)
    leads_down = "/" in relative and not root and not relative.startswith("../")
    if leads_down and not page.is_main and not _is_meant_to_be_followed(page, link, relative):
        return None
    if _is_another_projects_document(page, relative, root):
        return None
    minor = _does_little_harm(page, link, relative)
    message = f"{shown} does not exist, so the agent cannot follow this link."
    help = suggestion or "Add the file, or remove the link."
    edits = []
    moved = None if may_mean_the_project else moved_file(page, relative)
    if moved:
        meant = path_from(root or page.folder, moved)
        help = f"Did you mean `{meant}`?"
        edits = _retarget(page, link, relative, meant)
    return BROKEN_LINK.at(
        page.source, link.offset, message, help, doubtful=may_mean_the_project, minor=minor, edits=edits
    )


def _is_another_projects_document(page: Page, relative: str, root: str | None) -> bool:
    """A prompt with such a link shows what to write, and a bundled page is a copy of some other project's."""
    if not _USUAL_DOCUMENT.fullmatch(relative.removeprefix("./")):
        return False
    if page.unit.kind in ("command", "agent"):
        return not root
    return page.is_in_skill and not page.is_main


def _is_a_picture(relative: str) -> bool:
    return relative.lower().endswith((".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp"))


def _does_little_harm(page: Page, link: Link, relative: str) -> bool:
    """Whether a dead link is for some other place, or the agent finds its target all the same."""
    if page.leaves_repository(relative) or page.find(f"{relative}.md", [page.folder]):
        return True
    if page.unit.files.is_beyond_the_clone(os.path.join(page.folder, relative)):
        return True
    if not page.is_main:
        # Bundled pages are often cut from a larger manual.
        return is_manual(page.source.text) or relative.endswith("/") or _leaves_the_skills(page, relative)
    before, _ = page.source.line_around(link.offset)
    # A table of documents that are all missing shows the index that the agent is to write for them.
    return before.startswith("|") and os.path.dirname(relative) == "." and len(page.layout.listing(page.folder)) == 1


def _may_be_in_a_sample(page: Page, link: Link, relative: str) -> bool:
    """A prompt shows what to write in sample documents, and in tables whose rows link to the files beside them."""
    before, _ = page.source.line_around(link.offset)
    return has_nested_sample(page.markdown) or (before.startswith("|") and relative.startswith("./"))


def _is_meant_to_be_followed(page: Page, link: Link, relative: str) -> bool:
    """Whether anything shows that a link is for the agent, and is not part of a sample or of a copied document."""
    before, _ = page.source.line_around(link.offset)
    if _READ_BEFORE.search(before):
        return True
    if has_nested_sample(page.markdown):
        return False
    folder = os.path.dirname(relative.rstrip("/"))
    is_near = bool(folder.strip("./")) or not page.is_main
    if is_near and page.find(folder, [page.folder, *page.unit.folders_above]):
        return True
    return not has_common_name(relative) and bool(page.project_files(os.path.basename(relative)))


def _retarget(page: Page, link: Link, written: str, meant: str) -> list[Edit]:
    """The edits that replace a part of a link's target, and the link's text if that only repeats it."""
    start = link.target.rfind(written)
    if start < 0:
        return []
    edits = [Edit(link.offset + start, link.offset + start + len(written), meant)]
    for label in (f"[{written}](", f"[`{written}`]("):
        if page.source.text.endswith(label, 0, link.offset):
            edits.append(Edit(link.offset - len(label), link.offset, label.replace(written, meant)))
    return edits


def _is_example_or_output(page: Page, relative: str) -> bool:
    """Whether the link is an example in a lesson on skills, or names a file that the agent is told to write."""
    if not page.is_main and page.teaches_skills:
        return True
    return not relative.startswith("references/") and may_be_absent(page.source.text, relative.lstrip("./"))


def _is_beyond_the_pack(page: Page, relative: str) -> bool:
    """Whether the target is somewhere that lint cannot see, so that its absence shows nothing."""
    if page.unit.kind not in PROMPTS:
        return page.is_outside_clone(relative)
    # The link is meant for the project that the skill will be copied into.
    return _is_project_file(relative) and not page.unit.pack.host


def _leaves_the_skills(page: Page, relative: str) -> bool:
    """Whether a bundled page links to a folder that may be in the repository that its skill was copied from."""
    path = os.path.normpath(os.path.join(page.folder, relative))
    if not page.is_in_skill or path.startswith(page.unit.folder + os.sep):
        return False
    if _FILE_OF_A_SKILL.fullmatch(path_from(os.path.dirname(page.unit.folder), path)):
        return False
    return not page.unit.files.is_folder(os.path.dirname(path))


def _is_project_file(relative: str) -> bool:
    """Whether a path climbs out of the skills' folder, to a file that is not Markdown."""
    return relative.startswith("../../") and not relative.endswith((".md", "/"))


def _check_anchor(page: Page, link: Link, fragment: str, target: Anchors, shown_file: str) -> Finding | None:
    name = _unquote(fragment).lower().removeprefix("user-content-")
    if name in target.likely or is_stand_in(name) or _LINE_OR_ROUTE_FRAGMENT.fullmatch(name):
        return None
    if target.has(name) or target.has_tag(name) or name in ("anchor", "section", "link"):
        return None

    message = f"{shown_file} has no heading for `#{clipped(name)}`, so the link leads nowhere."
    help = "Link to a heading that it has."
    certain = target.respelt(name)
    meant = certain or target.closest(name)
    if meant:
        help = f"Did you mean `#{meant}`?"
    edits = _retarget(page, link, f"#{fragment}", f"#{certain}") if certain else []
    # A model opens the whole file whatever the anchor, so it is lost only if the text gives it little else to go by.
    minor = not page.is_main or is_manual(page.source.text) or target.spells(name)
    return BROKEN_ANCHOR.at(page.source, link.offset, message, help, minor=minor, edits=edits)


def _unquote(address: str) -> str:
    if "%" not in address:
        return address
    from urllib import parse  # keeps start-up fast: few links need it

    return parse.unquote(address)
