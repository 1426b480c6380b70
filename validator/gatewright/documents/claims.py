"""Finds what a plan says of names in the code: that one exists today, or that the plan makes or changes it.

The patterns match reduced sentences, in which `@n3` stands for a name and `@p4` for a path. See sentences.py.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from gatewright.documents.document import Document
from gatewright.documents.sentences import Mention, Sentence, read_sentences
from gatewright.text.file_names import is_test
from gatewright.text.markdown import line_above_list
from gatewright.text.patterns import lazy_pattern

_KIND = (
    r"(?:functions?|methods?|class(?:es)?|helpers?|utilit(?:y|ies)|tests?|cases?|suite|fixtures?|constants?|types?|hooks?"
    r"|structs?|enums?|traits?|interfaces?|components?|decorators?|macros?|variables?|fields?|property|labels?|handlers?"
    r"|middleware|schemas?|models?|exceptions?|pattern|logic|implementation)"
)
_ONE_NAME = rf"@[nq]\d+(?: (?:\w+ )?{_KIND})?"
_NAMES = rf"(?P<names>{_ONE_NAME}(?:(?:,? and |, | ?/ ?)(?:the )?{_ONE_NAME}){{0,12}})"
_TODAY = r"(?:already|currently|today)"
_IS_DEFINED = rf"(?:(?:is|are) )?(?:{_TODAY} )?(?:defined|declared|implemented|exported|found|located|lives?|exists?)"
_CONTAINS = r"(?:has|have|defines?|declares?|exports?|provides?|contains?|exposes?|implements?|includes?)"

# The phrases that tie names to a file.
_TIES = [
    lazy_pattern(pattern, re.IGNORECASE)
    for pattern in (
        # `load`, which is defined in `app.py`
        rf"{_NAMES}(?: (?:of|on) (?:the )?@n\d+(?: class)?)?,? \(?(?:(?:which|that) )?"
        rf"(?P<verb>{_IS_DEFINED} |(?:is|are) )?(?:{_TODAY} )?"
        r"(?:in|from|at|of) (?:the )?(?:file |module )?@p(?P<path>\d+)",
        # `load` (see `app.py`)
        rf"{_NAMES} ?\((?:see )?@p(?P<path>\d+)\)",
        # `app.py` defines `load`
        rf"@p(?P<path>\d+)(?:['\u2019]s|(?:,? which)? (?P<verb>(?:{_TODAY} )?{_CONTAINS})) "
        rf"(?:(?:an?|the|existing|{_KIND}|called|named) ){{0,4}}{_NAMES}",
        # in `app.py`, reuse `load`
        rf"\bin @p(?P<path>\d+), (?:re-?use|use|call|the) (?:(?:the|existing|{_KIND}) ){{0,3}}{_NAMES}",
        # `app.py::load`
        r"(?P<names>@n\d+)~@p(?P<path>\d+)",
        # (`load`, `app.py`)
        rf"\({_NAMES}, @p(?P<path>\d+)\)",
        # call the existing `load`, with no file named
        rf"\b(?:(?:re-?)?use|call|extend|covered by) (?:the )?existing (?:{_KIND} )?{_NAMES}(?P<path>)"
        r"(?![^.;]{0,80}\b(?:from |(?:in|of) (?:the )?@))",
    )
]

# Words before or after a tie which can only mean that its names exist: "the existing ...", "... must still pass".
_FILLER = rf"(?:(?:the|an?|our|its|by|in|of|private|public|shared|unit|{_KIND}|called|named|is|are)\W+){{0,4}}$"
_SURE_WITHIN = lazy_pattern(rf"(?i){_TODAY}|exist")
_SURE_BEFORE = lazy_pattern(
    rf"(?i)(?:\b(?:existing|current|re-?us(?:e|es|ing))|\b{_TODAY}(?: (?:is|are))?(?: (?:covered|tested|handled|done"
    r"|provided|checked|exercised|verified|implemented|ha(?:s|ve)|uses?|calls?))?"
    rf"|\bthere (?:is|are) already)\W+{_FILLER}"
)
_SURE_AFTER = lazy_pattern(
    rf"(?i)\W*(?:(?:which|that|it) )?(?:(?:is|are) )?(?:{_TODAY}|existing\W*(?:\)|$)|exists?\b"
    r"|(?:covers?|tests?|checks?|exercises?|handles?|does|pass(?:es)?)\b[^,;]{0,60}\b(?:today|already)\b"
    r"|(?:(?:must|should) )?(?:still pass|keeps? passing|continues? to pass))"
)

# Words which usually mean that they exist: "follow ...", "... covers".
_LIKELY_BEFORE = lazy_pattern(
    r"(?i)\b(?:us(?:e|es|ing)|call(?:s|ing)?|follow(?:s|ing)?|mirror(?:s|ing)?|see|like|modell?ed (?:on|after)"
    r"|similar to|update|modify|extend|(?:covered|tested) by"
    rf"|{_TODAY}\b[^,;]{{0,60}} (?:via|through|by)|existing(?: [a-z-]+){{1,3}}(?= \())\W+{_FILLER}"
)
_LIKELY_AFTER = lazy_pattern(r"(?i)\W*(?:covers?|exercises?)\b")
_LIKELY_VERB = lazy_pattern("defin|declar|live|located|found")
_EXISTING_CODE_HEADING = lazy_pattern(
    r"(?i)\b(?:existing|current (?:state|code|behaviou?r)|to (?:follow|reuse)|what exists)\b"
)

# A quick test for any of the words above, which spares most blocks from being reduced to sentences.
_ANY_CUE = lazy_pattern(
    r"(?i)exist|current|already|today|us(?:e|ing)|call|follow|mirror|see|like|model|similar|update|modify|extend|cover"
    r"|tested|exercise|pass|defin|declar|live|located|found"
)

# Words which show that a sentence is conditional, negative, or about other code or another time.
_NOT_ASSERTED = lazy_pattern(
    r"(?i)\b(?:if|whether|unless|once|until|assum\w+|suppos\w+|e\.g|example|such as|upstream|librar(?:y|ies)"
    r"|third.party|inherit\w*|formerly|previously|used to|was|were|branch|PR|(?:task|phase|step|unit) \w?\d+\b(?!:))\b"
    r"|\b(?:no|not|neither|nor|never|without|lacks?|missing)\b(?:\W+[a-z]+){0,3}\W+@|n['\u2019]t\b|~~"
)

# Words before or after a name which say that the plan creates it: "add ...", "... (new)".
_CREATE = (
    r"(?:creat|add|introduc|defin|declar|implement|writ|build|extract|expos|export|generat|mak)(?:e|es|s|ing)?|new|put"
)
_CREATED_BEFORE = lazy_pattern(
    rf"(?i)(?:\b(?:{_CREATE}|added|created)\b"
    r"(?:(?!\b(?:existing|re-?us\w+|us(?:e|es|ing)|call(?:s|ing)?|like|follow\w*|mirror\w*|beside|next to"
    r"|already)\b).)*|(?:->|\u2192|\bbecomes?)\W*)$"
)
_CREATED_AFTER = lazy_pattern(r"(?i)[^@]{0,30}(?:@p\d+)?\W*(?:\(new\b|(?:is|are) (?:new|added|created)|will\b|to be\b)")
_NEW_NAMES_LEAD_IN = lazy_pattern(rf"(?i)\b(?:{_CREATE}|signatures?)\b")

# Words which say that the plan takes it away: "rename ...", "... is removed".
_REMOVE = r"(?:(?:renam|remov|delet|mov|replac|inlin|retir)(?:e|es|ed|ing)|drop(?:s|ped)?|splits?)"
_REMOVED_BEFORE = lazy_pattern(rf"(?i)\b{_REMOVE}\b(?:(?!\b(?:with|by|re-?us\w+|us(?:e|ing))\b).)*$")
_REMOVED_AFTER = lazy_pattern(
    rf"(?i)\W*new\b|.{{0,60}}\b(?:(?:is|are|be|gets?) {_REMOVE}|{_REMOVE} (?:it|them)|not exist|no longer)\b"
)

# A definition in a code block. Each alternative has one group, which is the name.
_DEFINITION = lazy_pattern(
    # after a keyword
    r"\b(?:def|class|fn|fun|func(?: \([^()]*\))?|function|type|struct|enum|trait|interface"
    r"|const|let|var|val) +(\w+)"
    # an assignment, a field, or a method that has no keyword
    r"|^[-+\s]*(?:(?!return|await)[\w<>\[\]*,?]+ ){0,6}(\w+)(?: *[:=]|\(.*(?:\{|=>|\)$(?=\s*\{)))"
    # a test's title
    r"|\b(?:it|test|describe)[( ][\"'`](.+?)[\"'`]",
    re.MULTILINE,
)
_MEMBER = lazy_pattern(r"(?i)method|property|field|@n\d+ (?:of|on) (?:the )?@n")
_TICKED_BOX = lazy_pattern(r"\W*(?:\d+\W+)?\[[xX]\]")


class Claim(NamedTuple):
    """A claim that a name, or a test with this title, exists. It `is_sure` if the words can mean nothing else."""

    name: Mention
    path: Mention | None
    is_sure: bool
    is_member: bool


class _Use(NamedTuple):
    """One place where a name is mentioned. `start` and `end` are the extent of its marker in the sentence."""

    sentence: Sentence
    start: int
    end: int
    mention: Mention


class Claims:
    """The claims of one document, and what else it says of the same names."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._planned: dict[str, bool] = {}

    @cached_property
    def made(self) -> list[Claim]:
        """Every claim that the document makes outside comments."""
        text = self._document.text
        markdown = self._document.markdown
        claims: list[Claim] = []
        for start, end in markdown.blocks:
            if _ANY_CUE.search(text, start, end) or self._is_under_existing_code_heading(start):
                for sentence in read_sentences(text, start, end):
                    claims.extend(self._claims_in(sentence))
        return [claim for claim in claims if markdown.context(claim.name.offset) != "comment"]

    def is_planned(self, name: str) -> bool:
        """Whether the plan makes, renames or removes something of this name, in its words or in its code."""
        if name not in self._planned:
            uses = self._uses.get(name, ())
            self._planned[name] = name in self._defined_in_fences or any(self._plans_change(use) for use in uses)
        return self._planned[name]

    def is_introduced(self, name: str, offset: int) -> bool:
        """Whether the plan mentions the name earlier without claiming that it exists, perhaps in order to make it."""
        for use in self._uses.get(name, ()):
            if use.mention.offset < offset and use.mention.offset not in self._claimed_offsets:
                return True
        return False

    def _plans_change(self, use: _Use) -> bool:
        words = use.sentence.words
        before = words[max(0, use.start - 200) : use.start]
        after = words[use.end : use.end + 200]
        if _REMOVED_BEFORE.search(before) or _REMOVED_AFTER.match(after):
            return True
        if use.mention.offset in self._surely_claimed_offsets:
            return False
        if _CREATED_BEFORE.search(before) or _CREATED_AFTER.match(after):
            return True
        opens_an_item = not re.search("[a-z]", before)
        return opens_an_item and self._is_listed_as_new(use.sentence)

    @cached_property
    def _claimed_offsets(self) -> set[int]:
        return {claim.name.offset for claim in self.made}

    @cached_property
    def _surely_claimed_offsets(self) -> set[int]:
        return {claim.name.offset for claim in self.made if claim.is_sure}

    @cached_property
    def _uses(self) -> dict[str, list[_Use]]:
        """Every mention but those of paths, by its whole text and by each word in it."""
        uses = defaultdict(list)
        for start, end in self._document.markdown.blocks:
            for sentence in read_sentences(self._document.text, start, end):
                for marker in re.finditer(r"@[nqc](\d+)", sentence.words):
                    mention = sentence.mentions[int(marker[1])]
                    use = _Use(sentence, marker.start(), marker.end(), mention)
                    for word in {mention.text, *re.findall(r"[\w$]+", mention.text)}:
                        uses[word].append(use)
        return uses

    @cached_property
    def _defined_in_fences(self) -> set[str]:
        names = set()
        for fence in self._document.markdown.fences:
            for definition in _DEFINITION.finditer(fence.content):
                names.add(definition[1] or definition[2] or definition[3])
        return names

    def _title_above(self, offset: int) -> str:
        heading = self._document.markdown.heading_above(offset)
        if heading is None:
            return ""
        return heading.title

    def _is_under_existing_code_heading(self, offset: int) -> bool:
        return bool(_EXISTING_CODE_HEADING.search(self._title_above(offset)))

    def _is_listed_as_new(self, sentence: Sentence) -> bool:
        lead_in = line_above_list(self._document.text, sentence.block, reach=3000)
        title = self._title_above(sentence.block)
        return bool(_NEW_NAMES_LEAD_IN.search(f"{lead_in} {title}"))

    def _claims_in(self, sentence: Sentence) -> Iterator[Claim]:
        # A ticked task speaks of the code as it was before, and by now may have changed it.
        if _TICKED_BOX.match(self._document.text, sentence.block):
            return
        # The first tie that takes in a name decides what is said of it.
        seen: set[str] = set()
        for pattern in _TIES:
            for tie in pattern.finditer(sentence.words):
                markers = re.findall(r"@([nq])(\d+)", tie["names"])
                unseen = [(kind, number) for kind, number in markers if number not in seen]
                seen.update(number for _, number in unseen)
                yield from self._claims_of_tie(sentence, tie, unseen)

    def _claims_of_tie(self, sentence: Sentence, tie: re.Match[str], markers: list[tuple[str, str]]) -> Iterator[Claim]:
        words = sentence.words
        if _NOT_ASSERTED.search(words[max(0, tie.start() - 200) : tie.end() + 30]):
            return
        is_sure = _surely_exists(tie)
        if not (is_sure or _likely_exists(tie) or self._is_under_existing_code_heading(sentence.block)):
            return
        path = None
        if tie["path"]:
            path = sentence.mentions[int(tie["path"])]
        is_member = bool(_MEMBER.search(words, max(0, tie.start() - 12), tie.end()))
        for kind, number in markers:
            if kind == "n" or _quotes_test_titles(sentence, path):
                yield Claim(sentence.mentions[int(number)], path, is_sure, is_member)


def _surely_exists(tie: re.Match[str]) -> bool:
    if _SURE_WITHIN.search(tie[0]):
        return True
    if any(_SURE_BEFORE.search(words) for words in _words_before(tie)):
        return True
    return bool(_SURE_AFTER.match(tie.string, tie.end()))


def _likely_exists(tie: re.Match[str]) -> bool:
    if any(_LIKELY_BEFORE.search(words) for words in _words_before(tie)):
        return True
    if _LIKELY_AFTER.match(tie.string, tie.end()):
        return True
    verb = tie.groupdict().get("verb") or ""
    return bool(_LIKELY_VERB.search(verb.lower()))


def _words_before(tie: re.Match[str]) -> list[str]:
    """The words before a tie, and those before its names. They differ when the tie begins with the path."""
    return [tie.string[max(0, start - 120) : start] for start in (tie.start(), tie.start("names"))]


def _quotes_test_titles(sentence: Sentence, path: Mention | None) -> bool:
    """Whether a quotation that the sentence ties to this path is the title of a test."""
    if path is None or not is_test(path.text):
        return False
    return bool(re.search(r"(?i)test|cover", sentence.words))
