"""Recognises a short reply, such as "looks good". This never approves anything: it only lets a message help."""

import re

ASSENT = (
    r"(?:(?:that |this |it |all )?(?:looks?|sounds?|seems) (?:good|great|fine|right|ok(?:ay)?)|lgtm|ok(?:ay)?|y|yes|yep"
    r"|yeah|sure|fine|good|great|perfect|(?:i )?approved?|accept(?:ed)?|agreed?|confirm(?:ed)?|go(?: ahead| on)?"
    r"|proceed|continue|carry on|next|ship it|do it)\b"
)
OTHER_REPLY = r"(?:no|nope|stop|cancel|quit|exit|end|finish|done|help|wait|undo|skip|retry|reject|thanks|new)\b"

_LONGEST_REPLY = 80


def sounds_like_assent(text: str) -> bool:
    if len(text) >= _LONGEST_REPLY or text.startswith("/"):
        return False
    return bool(re.match(rf"(?i)\W*{ASSENT}", text))
