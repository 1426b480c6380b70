"""The anchors that a Markdown file offers to links."""

import re
from functools import cached_property
from itertools import pairwise

from gatewright.text.links import anchors
from gatewright.text.markdown import Markdown
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import near_miss, squashed

# The hashes of a heading, which may be inside a quote or a list item.
_HEADING_PREFIX = lazy_pattern(r"^[ >*+.\d-]*#+ ")
_ATX_HEADING = lazy_pattern(r"\n#{1,6}[ \t]+(.*)")
_NUMBERING = lazy_pattern(r"^\d+-")
# Renderers disagree on what an emoji leaves behind at either end of an anchor.
_EMOJI_REMAINS = "-\ufe0f"


class Anchors:
    """The anchors of one Markdown file, worked out no further than a link needs."""

    def __init__(self, markdown: Markdown) -> None:
        self.markdown = markdown

    @cached_property
    def likely(self) -> set[str]:
        """A quick guess. It only ever spares a parse: an anchor that it lacks is looked up properly."""
        pieces = f"\n{self.markdown.source.text}".split("\n```")
        outside_fences = "".join(pieces[::2])
        titles = "\n".join(_ATX_HEADING.findall(outside_fences))
        without_punctuation = re.sub(r"[^\w \n-]+", "", titles)
        return set(without_punctuation.lower().replace(" ", "-").split("\n"))

    @cached_property
    def _candidates(self) -> dict[str, int]:
        """The anchor and offset of every line that could be a heading. Only the one wanted is then parsed."""
        source = self.markdown.source
        titles = []
        for number, (line, next_line) in enumerate(pairwise([*source.lines, ""]), 1):
            if _HEADING_PREFIX.match(line) or (line and next_line.startswith(("==", "--"))):
                title = _HEADING_PREFIX.sub("", line).rstrip("# ")
                titles.append((source.offset(number), title))
        return {name.strip(_EMOJI_REMAINS): offset for name, offset in anchors(source.text, titles).items()}

    def has(self, name: str) -> bool:
        offset = self._candidates.get(name.strip(_EMOJI_REMAINS))
        if offset is None:
            return False
        return offset == 0 or self.markdown.fence_at(offset) is None

    def has_tag(self, name: str) -> bool:
        """Whether a section is marked with an XML tag of this name, which a model finds as it would a heading."""
        text = self.markdown.source.text.lower().replace("_", "-")
        tag = name.replace("_", "-")
        return f"<{tag}>" in text or f"</{tag}>" in text or f' name="{tag}"' in text

    def closest(self, name: str) -> str | None:
        meant = near_miss(name, self.likely)
        if meant:
            return meant
        for anchor in sorted(self.likely):
            if name in anchor:
                return anchor
        return None

    def spells(self, name: str) -> bool:
        """Whether a heading begins with the words of this anchor, whatever its punctuation and numbering."""
        wanted = _letters(name)
        return bool(wanted) and any(_letters(anchor).startswith(wanted) for anchor in self.likely)

    def respelt(self, name: str) -> str | None:
        """The only anchor that differs from this one in nothing but its punctuation, or a number that it lacks."""
        wanted = squashed(name)
        same = [each for each in self._candidates if wanted in (squashed(each), squashed(_NUMBERING.sub("", each)))]
        if len(same) != 1 or f"{same[0]}-1" in self._candidates:
            return None
        # A candidate may be in a fence, or have lost the hyphen that an emoji leaves.
        if same[0] not in self.likely or not self.has(same[0]):
            return None
        return same[0]


def _letters(anchor: str) -> str:
    return "".join(character for character in _NUMBERING.sub("", anchor) if character.isalnum())
