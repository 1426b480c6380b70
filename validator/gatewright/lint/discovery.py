"""Walks folders to find the files to lint."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence

from gatewright.config import Configs
from gatewright.errors import UsageError
from gatewright.git import ignored_paths
from gatewright.lint.files import FolderEntry
from gatewright.lint.kinds import ANYWHERE, KIND_FOLDERS, PROJECT, PROMPTS, location_of
from gatewright.lint.layout import Layout, PackFolder
from gatewright.lint.packs import HOST_FOLDERS, Pack, PackFile
from gatewright.lint.scaffolds import is_loose_template
from gatewright.text.patterns import lazy_pattern

_NEVER_ENTERED = {".git", "node_modules", "__pycache__", ".venv", "site-packages", ".tox"}
_VENDOR_FOLDERS = {
    "bower_components", "third-party", "third_party", "upstream", "upstream-snapshots", "vendor", "vendored", "venv",
}  # fmt: skip
# Claude Code keeps other people's plugins and its own worktrees inside its folder.
_CLAUDE_STATE_FOLDERS = ("plugins", "worktrees", "projects")
# Many people keep that folder in a repository of another name, with `plugins/cache` and `plugins/marketplaces`.
_FETCHED_PLUGINS = ("cache", "marketplaces")
# tests, __mocks__, test-fixtures, testdata
_TEST_FOLDER = lazy_pattern(
    r"[._]*(?:tests?|e2e|evals?|(?:tests?[-_]?)?(?:fixtures?|snapshots|mocks)|test[-_]?(?:data|cases))_*"
    r"|.+[-_]fixtures"
)
# ja, pt-BR, zh_Hans
_LANGUAGE_CODE = lazy_pattern(
    r"(?:ar|bn|cs|da|de|el|es|fa|fi|fr|he|hi|hu|id|it|ja|jp|ko|nl|no|pl|pt|ro|ru|sv|th|tr|uk|ur|vi|zh)"
    r"(?P<region>[-_](?:[A-Za-z]{2}|Han[st]))?"
)
_TRANSLATION_PARENTS = ("docs", "doc", "i18n", "l10n", "lang", "locale", "locales", "translations")
# archive, _deprecated, .disabled, skills-old, skills.bak
_ARCHIVE_FOLDER = lazy_pattern(
    r"(?i)(?:[._]*|(?:skills|commands|agents)[-_.])"
    r"(?:archived?|archives|attic|backups?|bak|deprecated|disabled|drafts|inactive|old|retired|trash|unused)"
    r"(?:[-_]skills)?_*"
    r"|[._]+(?:archived?|backups?|deprecated|disabled)[-_.].*"  # _archived_2024
    r"|iteration-\d+|skill-snapshot"  # what Anthropic's skill-creator keeps of its trials
)
_SETTINGS_OR_HOOKS = lazy_pattern(r"settings(?:\.[\w-]+)*\.json|hooks\.json")
_MAX_DEPTH = 60


def discover(targets: Sequence[str], layout: Layout, configs: Configs) -> list[PackFile]:
    """The files to lint at or below these paths, sorted.

    A target was asked for, so it is checked even if it is ignored, vendored, archived, a fixture or a translation.
    """
    places: dict[str, PackFile] = {}
    for target in targets:
        path = os.path.abspath(target)
        if layout.files.is_folder(path):
            for below in _places_below(path, layout, configs):
                places[below.path] = below
            continue

        if not os.path.islink(path) and not layout.files.exists(path):
            raise UsageError(f"{target} does not exist.")
        place = place_of_file(path, layout)
        if place and not configs.at(os.path.dirname(path)).excludes(place.path):
            places[place.path] = place
    return [places[path] for path in sorted(places)]


def place_of_file(path: str, layout: Layout) -> PackFile | None:
    """What to lint for a file that the user named.

    A file that a skill bundles stands for that skill, so that pre-commit can pass whatever changed.
    """
    place = layout.place_or_skill(path)
    if place:
        return place

    pack_folder = layout.pack_folder(os.path.dirname(path))
    if pack_folder.skill or pack_folder.kind:
        return None
    if path.endswith(".md") or _may_be_claude_json(path):
        return layout.place_by_content(path)
    return None


def _may_be_claude_json(path: str) -> bool:
    folder, name = os.path.split(path)
    if not _SETTINGS_OR_HOOKS.fullmatch(name):
        return False
    # Editors and other hosts keep a settings.json in their hidden folders too.
    folder_name = os.path.basename(folder)
    return folder_name == ".claude" or not folder_name.startswith(".")


def members(pack: Pack, layout: Layout) -> list[PackFile]:
    """Every skill, command and agent of a pack, whatever is being linted."""
    places = []
    for path in sorted(_possible_members(pack, layout)):
        place = layout.place(path)
        if not place or place.kind not in PROMPTS or not place.is_markdown:
            continue
        # A manifest may also name the folders of a project's `.claude`, or the skills of a plugin inside its own.
        is_in_listed_folder = place.pack.project and path.startswith(tuple(pack.declared))
        is_listed_skill = place.kind == "skill" and os.path.dirname(path) in pack.declared
        if place.pack is pack or is_in_listed_folder or is_listed_skill:
            places.append(place)
    return places


def _possible_members(pack: Pack, layout: Layout) -> set[str]:
    def is_bundled_with_a_skill(folder: str, entry: FolderEntry) -> bool:
        pack_folder = layout.pack_folder(folder)
        is_in_a_skill = pack_folder.skill not in ("", pack.root)
        return is_in_a_skill and pack_folder.kind != "command" and entry.name != "SKILL.md"

    paths: set[str] = set()
    listing = layout.listing(pack.root)
    for name, entry in listing.items():
        if name in KIND_FOLDERS or f"{name}s" in KIND_FOLDERS:
            paths.update(_walk(entry.path, layout, is_bundled_with_a_skill))

    for path in pack.declared:
        paths.update(_walk(path, layout, is_bundled_with_a_skill))
        if path.endswith(".md"):
            paths.add(path)

    if pack.plugin and "SKILL.md" in listing:
        paths.add(os.path.join(pack.root, "SKILL.md"))

    # A collection may keep its skills directly in its root.
    if not pack.host:
        for entry in listing.values():
            if "SKILL.md" in layout.listing(entry.path):
                paths.add(os.path.join(entry.path, "SKILL.md"))
    return paths


def _places_below(top: str, layout: Layout, configs: Configs) -> Iterator[PackFile]:
    ignored: set[str] = set()
    if not configs.isolated:
        ignored = ignored_paths(top)
    if top in ignored:
        ignored.clear()
    test_folders: set[str] = set()

    def is_skipped(folder: str, entry: FolderEntry) -> bool:
        if entry.path in ignored or configs.at(folder).excludes(entry.path):
            return True
        if folder in test_folders:
            # Fixtures are broken on purpose. The tests may still have instructions of their own.
            return entry.name not in ("CLAUDE.md", "AGENTS.md")
        if entry.name.endswith(".md"):  # most entries, and none of the folders below
            return False
        if _TEST_FOLDER.fullmatch(entry.name) and not _is_named_by_author(entry.path, layout):
            test_folders.add(entry.path)
        return _is_translation(folder, entry, layout) or _is_archive(entry, layout)

    for path in _walk(top, layout, is_skipped):
        place = layout.place(path)
        if not place or is_loose_template(place, top):
            continue
        if not place.placement.is_symlink or not layout.files.links_to_what_is_fetched(path):
            yield place


def is_archived(place: PackFile) -> bool:
    """Whether a file has been put away in a collection, from which nobody installs it."""
    folders = place.placement.parts[:-2] if place.kind == "skill" else place.placement.parts[:-1]
    return not place.pack.host and any(_ARCHIVE_FOLDER.fullmatch(folder) for folder in folders)


def _is_archive(entry: FolderEntry, layout: Layout) -> bool:
    """Whether a folder holds what was put away so that it would not load, and no host loads it all the same."""
    if not _ARCHIVE_FOLDER.fullmatch(entry.name) or not _is_folder(entry):
        return False
    pack_folder = layout.pack_folder(entry.path)
    if pack_folder.kind == "skill" and pack_folder.skill != entry.path:
        is_declared = any(path.startswith(entry.path) for path in pack_folder.pack.declared)
        return not is_declared and pack_folder.pack.host in ("", "claude-code", "gemini")
    if pack_folder.kind == "agent" and not pack_folder.pack.host:
        return True
    return not _is_named_by_author(entry.path, layout)


def _is_translation(folder: str, entry: FolderEntry, layout: Layout) -> bool:
    if entry.name in ("i18n", "translations"):
        pack_folder = layout.pack_folder(folder)
        return pack_folder.kind == "skill" and "SKILL.md" not in layout.listing(entry.path) and not pack_folder.skill

    language = _LANGUAGE_CODE.fullmatch(entry.name)
    if not language:
        return False
    # Two letters alone, such as `it` or `id`, can mean anything.
    if not language["region"] and os.path.basename(folder) not in _TRANSLATION_PARENTS:
        return False
    return not _is_named_by_author(entry.path, layout)


def _is_named_by_author(folder: str, layout: Layout) -> bool:
    """Whether this is a skill, a plugin, or a group of commands or rules, any of which may be called `test`."""
    pack_folder = layout.pack_folder(folder)
    pack = pack_folder.pack
    if folder == pack_folder.skill:
        return True
    if pack.host and folder == pack.root:
        return True
    if pack_folder.kind and not pack_folder.skill:
        return True
    return pack.project is not None and folder.startswith(os.path.join(pack.root, "rules"))


def _walk(top: str, layout: Layout, is_skipped: Callable[[str, FolderEntry], bool]) -> Iterator[str]:
    """The paths of the files below `top` that may be worth linting.

    Each real folder is visited once. Linked folders go last, so that a file is reported under its own path.
    """
    pending = deque([(top, layout.files.real(top), 0)])
    seen: set[str] = set()
    while pending:
        folder, real, depth = pending.popleft()
        if real in seen or depth > _MAX_DEPTH:
            continue
        seen.add(real)

        pack_folder = layout.pack_folder(folder)
        listing = layout.listing(folder)
        is_bundle = _holds_bundled_files(pack_folder) and ".git" not in listing
        for name in sorted(listing):
            entry = listing[name]
            if not _is_folder(entry):
                if _is_candidate(name, pack_folder, is_bundle) and not is_skipped(folder, entry):
                    yield entry.path
            elif name in _NEVER_ENTERED or is_skipped(folder, entry) or _is_vendored(entry, layout):
                continue
            elif not entry.is_symlink():
                pending.appendleft((entry.path, real + os.sep + name, depth + 1))
            elif _is_link_to_prompts(entry, pack_folder, layout):
                target = os.path.realpath(entry.path)
                leads_upwards = real.startswith(os.path.join(target, ""))
                if not leads_upwards:
                    pending.append((entry.path, target, depth + 1))


def _holds_bundled_files(pack_folder: PackFolder) -> bool:
    if not pack_folder.skill or pack_folder.pack.plugin:
        return False
    return pack_folder.kind not in ("command", "agent")


def _is_candidate(name: str, pack_folder: PackFolder, is_bundle: bool) -> bool:
    """A quick test by name, which spares most files the work of `Layout.place`."""
    if is_bundle:
        return name == "SKILL.md"
    if pack_folder.kind or pack_folder.pack.host:
        return True
    if name.lower().endswith(("skill.md", "marketplace.json")):
        return True
    return location_of((ANYWHERE, PROJECT), name) is not None


def _is_link_to_prompts(link: FolderEntry, pack_folder: PackFolder, layout: Layout) -> bool:
    if pack_folder.kind or link.name in KIND_FOLDERS or link.name in HOST_FOLDERS:
        return True
    return "SKILL.md" in layout.listing(link.path)


def _is_folder(entry: FolderEntry) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False


def _is_vendored(entry: FolderEntry, layout: Layout) -> bool:
    listing = layout.listing(entry.path)
    if entry.name in _VENDOR_FOLDERS:
        # A skill or a group of commands may itself be called `vendor`.
        return "SKILL.md" not in listing and layout.pack_folder(entry.path).kind not in ("command", "agent")
    if entry.name == "runtime" and entry.path.endswith(os.path.join("gatewright", "runtime")):
        return True
    if entry.name in _CLAUDE_STATE_FOLDERS and os.path.dirname(entry.path).endswith(".claude"):
        return True
    if entry.name in _FETCHED_PLUGINS and os.path.basename(os.path.dirname(entry.path)) == "plugins":
        # A plugin may itself be called `cache`, and one that a marketplace offers is never skipped.
        offered = layout.pack_folder(entry.path).pack.marketplace.values()
        return ".claude-plugin" not in listing and not any(root.startswith(entry.path) for root in offered)
    return "pyvenv.cfg" in listing
