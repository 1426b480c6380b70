"""Scripts that mean exactly what they say.

This decides which commands may skip a permission prompt, so it lists what is allowed and refuses all else.
"""

from gatewright.text.patterns import lazy_pattern
from gatewright.text.shell.commands import Command, commands_from
from gatewright.text.shell.lexer import END, KEYWORDS, REDIRECTION, WORD, ShellSyntaxError, Token, tokenize

_RESERVED_WORDS = KEYWORDS | {"case", "coproc", "esac", "for", "function", "in", "select"}
_PLAIN_PUNCTUATION = "_./:=,@+-"
# Plain characters, 'single-quoted text', and "double-quoted text" in which nothing expands.
_LITERAL_WORD = lazy_pattern(r"""(?:[\w./:=,@+-]|'[^'\n]*'|"[^"$`\\!\n]*")+""")


def literal_commands(script: str) -> list[Command] | None:
    """The script's commands if it has some and every word of them is literal, and otherwise None.

    The commands must be simple ones, joined by `&&`, `;` or newlines. They may have these redirections and no
    others: `2>&1`, `> file`, `>> file`, and a closed here-document `<<'WORD'` or `<<"WORD"`.
    """
    # The lexer takes a carriage return for a blank and a shell does not. A shell may drop a NUL.
    if "\r" in script or "\0" in script:
        return None
    try:
        tokens = tokenize(script, forgiving=False)
    except ShellSyntaxError:
        return None
    if not _has_only_blanks_between(tokens, script) or not _is_literal_list(tokens):
        return None
    return commands_from(tokens) or None


def _has_only_blanks_between(tokens: list[Token], script: str) -> bool:
    """Whether the lexer passed over no comment and no line continuation."""
    offset = 0
    for token in tokens:
        skipped = script[offset : token.start]
        if token.target:
            skipped += script[token.start + len(token.text) : token.target.start]
        if skipped.strip(" \t"):
            return False
        offset = token.end
    return True


def _is_literal_list(tokens: list[Token]) -> bool:
    """Whether the tokens are literal commands, with one on each side of every `&&` and one before every `;`."""
    command: list[Token] = []
    is_command_due = False
    for token in tokens:
        if token.kind in (WORD, REDIRECTION):
            command.append(token)
        elif token.kind != END and token.text not in ("&&", ";", "\n"):
            return False
        elif command:
            if not _is_literal_command(command):
                return False
            command = []
            is_command_due = token.text == "&&"
        elif token.text in ("&&", ";"):
            return False
    return not is_command_due


def _is_literal_command(tokens: list[Token]) -> bool:
    for token in tokens:
        if token.kind == WORD and not _is_literal_word(token.text):
            return False
        if token.kind == REDIRECTION and not _is_allowed_redirection(token):
            return False
    # A keyword is looked for past any assignments, where the list of commands would silently drop it.
    for token in tokens:
        if token.kind == WORD and "=" not in token.text:
            return token.value not in _RESERVED_WORDS
    return any(token.kind == WORD or token.text in (">", ">>") for token in tokens)


def _is_allowed_redirection(redirection: Token) -> bool:
    target = redirection.target
    if not target:
        return False
    if redirection.text == "2>&":
        return target.text == "1"
    if redirection.text == "<<":
        is_quoted = target.text in (f"'{target.value}'", f'"{target.value}"') and _is_plain(target.value)
        return is_quoted and redirection.is_here_document_closed
    return redirection.text in (">", ">>") and _is_literal_word(target.text)


def _is_literal_word(text: str) -> bool:
    if text.startswith("=") and text != "=":  # zsh expands `=ls` to that program's path
        return False
    return _is_plain(text) or bool(_LITERAL_WORD.fullmatch(text))


def _is_plain(text: str) -> bool:
    """Whether this is a word that needs no quotes. Most are, and need no pattern compiled either."""
    return bool(text) and all(character.isalnum() or character in _PLAIN_PUNCTUATION for character in text)
