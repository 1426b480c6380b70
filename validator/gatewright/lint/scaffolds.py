"""Templates and examples of a set-up, which no host loads until someone has copied them and filled them in."""

import os

from gatewright.lint.packs import PackFile
from gatewright.text.patterns import lazy_pattern

# templates, plugin-template, _skeleton, and Spec Kit's folder
_TEMPLATE_FOLDER = lazy_pattern(r"(?i)(?:.*[-_.])?(?:templates?|scaffolds?|skeletons?|boilerplates?)|\.specify")
_EXAMPLE_FOLDERS = ("example", "examples", "reference", "references", "samples")


def is_loose_template(place: PackFile, top: str) -> bool:
    """Whether a command or an agent lies among the templates below `top`, in no plugin and no host's folder."""
    if place.pack.host or place.kind not in ("command", "agent"):
        return False
    return any(_TEMPLATE_FOLDER.fullmatch(name) for name in _folders_between(top, place.pack.root))


def is_scaffold(place: PackFile, repository: str | None) -> bool:
    """Whether a file's pack lies among templates or examples, and no marketplace outside them offers it."""
    pack = place.pack
    if not repository:
        return False
    if not pack.host and place.placement.parts[0] in ("template", "templates") and len(place.placement.parts) == 2:
        return True  # the form for a collection's next skill
    is_offered = pack.root in pack.marketplace.values()
    top = pack.marketplace_root if is_offered else pack.root
    folder = os.path.dirname(place.path)
    if place.kind == "instruction file" and (not pack.host or (pack.plugin and folder != pack.root)):
        top = folder  # it is no part of the pack that it lies in
    folders = _folders_between(repository, top)
    return any(name in _EXAMPLE_FOLDERS or _TEMPLATE_FOLDER.fullmatch(name) for name in folders)


def _folders_between(top: str, folder: str) -> list[str]:
    if not folder.startswith(top + os.sep):
        return []
    return folder.removeprefix(top + os.sep).split(os.sep)
