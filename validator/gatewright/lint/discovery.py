"""Walks folders for the files to lint."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence

from gatewright.config import Configs
from gatewright.errors import UsageError
from gatewright.git import ignored_paths
from gatewright.lint.layout import Layout
from gatewright.lint.packs import HOST_FOLDERS, KIND_FOLDERS, Pack, Place

_NEVER = {".git", "node_modules", "__pycache__", ".venv", "site-packages", ".tox"}
_VENDORED = {"vendor", "vendored", "third_party", "third-party", "venv", "bower_components"}
_ANYWHERE = ("skill.md", "marketplace.json")
_MAX_DEPTH = 60


def discover(targets: Sequence[str], layout: Layout, configs: Configs) -> list[Place]:
    """A target is checked even where it is ignored or vendored: the user asked for it by name."""
    places: dict[str, Place] = {}
    for target in targets:
        path = os.path.abspath(target)
        if os.path.isdir(path):
            places |= {place.path: place for place in _below(path, layout, configs)}
        elif not os.path.lexists(path):
            raise UsageError(f"{target} does not exist.")
        elif (place := place_of_file(path, layout)) and not configs.at(os.path.dirname(path)).excludes(place.path):
            places[place.path] = place
    return [places[path] for path in sorted(places)]


def place_of_file(path: str, layout: Layout) -> Place | None:
    """A file that a skill bundles stands for that skill, so that pre-commit can pass whatever changed."""
    zone = layout.zone(os.path.dirname(path))
    if place := layout.place(path):
        return place
    if zone.skill:
        return layout.place(os.path.join(zone.skill, "SKILL.md"))
    return layout.place_by_content(path) if path.endswith(".md") and not zone.kind else None


def members(pack: Pack, layout: Layout) -> list[Place]:
    """Every skill, command and agent of a pack, whatever is being linted."""

    def is_beside_the_point(path: str) -> bool:
        zone = layout.zone(os.path.dirname(path))
        return zone.kind != "command" and zone.skill not in ("", pack.root) and not path.endswith("SKILL.md")

    listing = layout.listing(pack.root)
    roots = [entry.path for name, entry in listing.items() if f"{name}s" in KIND_FOLDERS or name in KIND_FOLDERS]
    files = [path for root in [*roots, *pack.declared] for path in _walk(root, layout, is_beside_the_point)]
    files += [path for path in pack.declared if path.endswith(".md")]
    if not pack.host:
        files += [os.path.join(e.path, "SKILL.md") for e in listing.values() if "SKILL.md" in layout.listing(e.path)]
    places = (layout.place(path) for path in sorted(set(files)))
    return [place for place in places if place and place.pack is pack and place.kind in KIND_FOLDERS.values()]


def _below(folder: str, layout: Layout, configs: Configs) -> Iterator[Place]:
    ignored = ignored_paths(folder)
    if folder in ignored:
        ignored.clear()

    def is_left_out(path: str) -> bool:
        return path in ignored or configs.at(os.path.dirname(path)).excludes(path)

    for path in _walk(folder, layout, is_left_out):
        if place := layout.place(path):
            yield place


def _walk(top: str, layout: Layout, is_left_out: Callable[[str], bool]) -> Iterator[str]:
    """Each real folder once. Linked folders go last, so that a file is reported under its own path."""
    pending = deque([(top, os.path.realpath(top), 0)])
    seen: set[str] = set()
    while pending:
        folder, real, depth = pending.popleft()
        if real in seen or depth > _MAX_DEPTH:
            continue
        seen.add(real)
        zone = layout.zone(folder)
        is_bundle = bool(zone.skill) and zone.kind not in ("command", "agent") and not zone.pack.plugin
        for name, entry in sorted(layout.listing(folder).items()):
            if not _is_folder(entry):
                is_candidate = (
                    name == "SKILL.md" if is_bundle else zone.kind or zone.pack.host or name.lower().endswith(_ANYWHERE)
                )
                if is_candidate and not is_left_out(entry.path):
                    yield entry.path
            elif name in _NEVER or is_left_out(entry.path) or _is_vendored(entry, layout):
                continue
            elif not entry.is_symlink():
                pending.appendleft((entry.path, os.path.join(real, name), depth + 1))
            elif zone.kind or name in KIND_FOLDERS or name in HOST_FOLDERS or "SKILL.md" in layout.listing(entry.path):
                target = os.path.realpath(entry.path)
                if not real.startswith(os.path.join(target, "")):
                    pending.append((entry.path, target, depth + 1))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False


def _is_vendored(entry: os.DirEntry[str], layout: Layout) -> bool:
    """A skill or a group of commands may itself be called `vendor`."""
    listing = layout.listing(entry.path)
    if entry.name in _VENDORED:
        return "SKILL.md" not in listing and layout.zone(entry.path).kind not in ("command", "agent")
    if entry.name == "runtime" and entry.path.endswith(os.path.join("gatewright", "runtime")):
        return True
    # Claude Code keeps other people's plugins and its own worktrees inside its folder.
    is_hosts_own = entry.name in ("plugins", "worktrees", "projects") and os.path.dirname(entry.path).endswith(
        ".claude"
    )
    return is_hosts_own or "pyvenv.cfg" in listing
