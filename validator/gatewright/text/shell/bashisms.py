"""What bash can run and a plain POSIX `sh`, such as dash, cannot."""

from itertools import pairwise

from gatewright.text.patterns import lazy_pattern
from gatewright.text.shell.commands import Command, commands_from
from gatewright.text.shell.lexer import (
    EXPRESSION,
    OPERATOR,
    PROCESS,
    REDIRECTION,
    WORD,
    Token,
    all_tokens,
    shared_tokens,
)

_BUILTINS = ("source", "function", "declare", "typeset", "shopt", "let", "mapfile", "readarray", "pushd", "popd")
# What follows the name in `${a/b/c}`, `${a,,}`, `${a^^}`, `${a[0]}` and `${a:1:2}`.
_MODIFIER = lazy_pattern(r"[/,^\[]|:[\d $]")


def first_bashism(script: str) -> str | None:
    """A piece of the script that needs bash, as a person would name it."""
    tokens = shared_tokens(script)
    for token, following in pairwise(all_tokens(tokens)):
        found = _in_token(token, following)
        if found:
            return found
    for command in commands_from(tokens):
        found = _in_command(command)
        if found:
            return found
    return None


def _in_token(token: Token, following: Token) -> str | None:
    if token.kind in (EXPRESSION, PROCESS):
        return token.text[:2]
    if token.kind == REDIRECTION and token.value in ("<<<", "&>", "&>>"):
        return token.value
    if token.kind == OPERATOR and token.text == "|&":
        return token.text
    if token.kind == WORD and token.text.endswith("=") and following.text == "(" and following.start == token.end:
        return f"{token.text}(...)"
    for parameter in token.parameters:
        if _MODIFIER.match(parameter.modifier) or parameter.name == "BASH_SOURCE":
            return f"${{{parameter.name}{parameter.modifier}}}"
    return None


def _in_command(command: Command) -> str | None:
    is_pattern_of_a_case = command.then in (")", "|")
    if not command.words or (is_pattern_of_a_case and len(command.words) == 1):
        return None
    program = command.words[0]
    if program in _BUILTINS:
        return program
    if program in ("[", "test") and "==" in command.words:
        return "[ a == b ]"
    if program == "set" and "pipefail" in command.words:
        return "set -o pipefail"
    return None
