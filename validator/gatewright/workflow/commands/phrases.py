"""Takes apart the text that a person types after a workflow's command."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from gatewright.text.similar import near_miss
from gatewright.workflow.assent import ASSENT, OTHER_REPLY
from gatewright.workflow.commands.verbs import NEW, Verb

_WORDS_OF_A_REPLY = {
    *("a", "all", "and", "anyway", "back", "current", "for", "go", "it", "me", "now", "phase", "plan", "please"),
    *("request", "spec", "step", "stop", "thank", "that", "the", "this", "to", "you"),
}
_AROUND_A_STOPS_NAME = r"^(?:to )?(?:the )?(?:phase )?| (?:stop|step|phase)$"


class VerbPhrase(NamedTuple):
    """A verb, as in `approve anyway, the failure is known`."""

    verb: Verb
    argument: str = ""
    remark: str = ""


class Description(NamedTuple):
    """Text that may describe new work. After the word `new` it certainly does."""

    text: str
    is_marked_new: bool = False


class ShortReply(NamedTuple):
    """Text such as `looks good` or a misspelt verb. It describes no work, so it must not start a run."""

    probable_verb: str = ""
    remark: str = ""


Phrase = VerbPhrase | Description | ShortReply


def parse_phrase(
    text: str, verbs: Mapping[str, Verb], takes: Callable[[Verb, str], bool], stop_words: Collection[str]
) -> Phrase:
    """`takes` says whether a text is an argument of a verb. `stop_words` are those in the names of the stops."""
    marked_new = re.match(rf"(?is){NEW}[\s:]+(\S.*)", text)
    if marked_new:
        return Description(marked_new[1], is_marked_new=True)
    head, remark = split_off_remark(text)
    head = " ".join(head.lower().rstrip(" .!?").split())
    return _as_verb(head, remark, verbs, takes) or _as_short_reply(head, remark, verbs, stop_words) or Description(text)


def split_off_remark(text: str) -> tuple[str, str]:
    """A remark follows the first comma or colon."""
    head, _, remark = re.sub(r"[,:]", ",", text, count=1).partition(",")
    return head.strip(), remark.strip()


def stop_after_until(argument: str) -> str | None:
    """The name in an argument such as `until the audit`, which may be empty. None if it is some other argument."""
    found = re.fullmatch(r"(anyway )?(?:until|till)\b(.*)", argument)
    if not found:
        return None
    name = re.sub(_AROUND_A_STOPS_NAME, "", found[2].strip()).strip("`'\"")
    return f"{found[1] or ''}{name}"


def _as_verb(
    head: str, remark: str, verbs: Mapping[str, Verb], takes: Callable[[Verb, str], bool]
) -> VerbPhrase | None:
    word, _, argument = re.sub(r"^go (?=back\b)", "", head).partition(" ")
    verb = verbs.get(word)
    if not verb:
        return None
    if verb.only_reads and remark:  # as in "log, rotate and compress files"
        return None
    if verb.argument == "stop":
        is_certainly_a_stop = argument.startswith("to ")
        argument = re.sub(_AROUND_A_STOPS_NAME, "", argument)
        if is_certainly_a_stop:
            return VerbPhrase(verb, argument, remark)
    if argument and not takes(verb, argument):
        return None
    return VerbPhrase(verb, argument, remark)


def _as_short_reply(
    head: str, remark: str, verbs: Mapping[str, Verb], stop_words: Collection[str]
) -> ShortReply | None:
    words = re.findall(r"\w+", head)
    if not words:
        return ShortReply(remark=remark)
    text = " ".join(words)
    probable_verb = _probable_verb(text, words[0], verbs)
    if not probable_verb and not re.match(OTHER_REPLY, text):
        return None
    if words[0] in verbs and remark and probable_verb != "approve":
        return None
    known = {words[0], *_WORDS_OF_A_REPLY, *verbs, *stop_words}
    other_words = re.sub(rf"\b(?:{ASSENT}|{OTHER_REPLY})", "", text).split()
    if all(word in known or word.isdigit() for word in other_words):
        return ShortReply(probable_verb, remark)
    return None


def _probable_verb(text: str, first_word: str, verbs: Mapping[str, Verb]) -> str:
    if re.match(ASSENT, text):
        return "approve"
    similar = near_miss(first_word, verbs)
    if similar:
        return verbs[similar].name
    return ""
