"""The simple commands of a shell script."""

from gatewright.text.shell.lexer import END, EXPRESSION, KEYWORDS, OPERATOR, REDIRECTION, WORD, Token, shared_tokens

_GROUP_CLOSERS = (")", "}", "fi", "done")
_CONNECTORS = ("&&", "||", "|", "|&", "&")


class Command:
    """One simple command, with its words unquoted and nothing expanded."""

    def __init__(self, depth: int) -> None:
        self.words: list[str] = []
        self.assignments: dict[str, str] = {}
        self.writes: list[str] = []  # the files that its output is redirected to
        self.stdin = ""  # its here-document or here-string
        self.depth = depth  # how many subshells are round it
        self.expression = ""  # a `[[ ... ]]` or `(( ... ))` as written, which is a command without words
        self.then = ""  # the operator after it, or the one that joins the group it ends to what follows

    @property
    def program(self) -> str:
        """The program's name, without its folder."""
        if not self.words:
            return ""
        return self.words[0].rpartition("/")[2]


def split_commands(script: str) -> list[Command]:
    """The commands in the order they run, those inside `$(...)` included. Broken quoting is read as far as it goes."""
    return commands_from(shared_tokens(script))


def commands_from(tokens: list[Token], least_depth: int = 0) -> list[Command]:
    """The commands that these tokens spell. `least_depth` counts the subshells round them all."""
    commands = []
    command = Command(least_depth)
    previous = None  # the last command that is not inside a substitution
    end_of_group = None  # the last command of a group that has just closed
    for token in tokens:
        for substitution in (token.target or token).substitutions:
            commands += commands_from(substitution.tokens, command.depth + 1)
        if token.kind == WORD:
            _add_word(command, token)
        elif token.kind == EXPRESSION:
            command.expression = token.text
        elif token.kind == REDIRECTION:
            _add_redirection(command, token)
        elif token.kind in (OPERATOR, END):
            # The `;;` and `;&` of a `case` end a command as `;` does.
            command.then = ";" if token.text.startswith(";") else token.text
            is_command = command.words or command.assignments or command.expression
            if end_of_group and not is_command and token.text in _CONNECTORS:
                end_of_group.then = token.text
            end_of_group = None
            if is_command or command.writes:
                commands.append(command)
                previous = command
            command = Command(max(least_depth, _depth_after(token.text, command.depth)))
        if token.text in _GROUP_CLOSERS and not command.words:
            end_of_group = previous
    return commands


def _depth_after(operator: str, depth: int) -> int:
    if operator == "(":
        return depth + 1
    if operator == ")":
        return depth - 1
    return depth


def _add_word(command: Command, word: Token) -> None:
    if command.words:
        command.words.append(word.value)
    elif _is_assignment(word.text):
        name, _, value = word.value.partition("=")
        command.assignments[name] = value
    elif word.value not in KEYWORDS:
        command.words.append(word.value)


def _is_assignment(text: str) -> bool:
    """Whether a word, as written, begins with `NAME=` or `NAME+=`."""
    name, equals, _ = text.partition("=")
    return bool(equals) and name.isascii() and name.removesuffix("+").isidentifier()


def _add_redirection(command: Command, redirection: Token) -> None:
    if not redirection.target:
        return
    operator = redirection.value
    target = redirection.target.value
    names_a_descriptor = operator == ">&" and (target.isdigit() or target == "-")
    if operator == "<<<":
        command.stdin = target
    elif operator in ("<<", "<<-"):
        command.stdin = redirection.here_document
    elif ">" in operator and not names_a_descriptor:
        command.writes.append(target)
