"""Splits a bash script into tokens. Only this module knows about quotes, substitutions and here-documents."""

import re
from functools import lru_cache

from gatewright.text.patterns import lazy_pattern

# The kinds of token.
WORD = "word"
OPERATOR = "operator"  # such as `&&`, `(` or a newline
REDIRECTION = "redirection"  # an operator such as `2>`, with the word after it
EXPRESSION = "expression"  # `((n + 1))` or `[[ a < b ]]`
PROCESS = "process"  # `<(command)` or `>(command)`
END = "end"

UNKNOWN = "$(...)"
"""Stands in a word's value for text that only running the script would show."""

KEYWORDS = frozenset({"if", "then", "else", "elif", "fi", "do", "done", "while", "until", "!", "{", "}", "time"})
"""The reserved words that a command may follow directly."""

_MAX_NESTING = 20
# Of two that begin alike, the longer comes first.
_OPERATORS = (";;&", ";;", ";&", ";", "&&", "&", "||", "|&", "|", "(", ")", "\n")
_REDIRECTIONS = ("<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">|", ">&", ">")
_DIGITS = "0123456789"
_BLANKS = (" ", "\t", "\r")
_ENDS_A_WORD = " \t\r\n;&|()<>"
_ORDINARY_TEXT = lazy_pattern(r"""[^ \t\r\n;&|()<>'"\\$`}]+""")
_PARAMETER_NAME = lazy_pattern(r"[A-Za-z_][A-Za-z\d_]*|\d")
_PARENTHESIS = lazy_pattern(r"[()]")


class ShellSyntaxError(ValueError):
    """The script cannot be read as a shell would read it."""


class Token:
    """One token. `text` is as written, and `start` and `end` are offsets into the script."""

    def __init__(self, kind: str, start: int) -> None:
        self.kind = kind
        self.start = start
        self.end = start
        self.text = ""
        # A word without its quotes and escapes, or a redirection's operator without its file descriptor.
        self.value = ""
        # The tokens of each `$(...)`, `<(...)` or pair of backticks within this token.
        self.substitutions: list[Substitution] = []
        # The variables that the shell expands in this token, outside its substitutions.
        self.parameters: list[Parameter] = []
        # Only a redirection has these.
        self.target: Token | None = None
        self.here_document = ""
        self.is_here_document_closed = False


class Substitution:
    """The commands that run inside a token. Those between backticks have offsets of their own."""

    def __init__(self, tokens: list[Token], *, is_in_backticks: bool = False) -> None:
        self.tokens = tokens
        self.is_in_backticks = is_in_backticks


class Parameter:
    """A `$NAME` or a `${NAME...}`. `modifier` is what follows the name inside the braces, such as `:-default`."""

    def __init__(self, name: str, modifier: str, *, is_quoted: bool) -> None:
        self.name = name
        self.modifier = modifier
        self.is_quoted = is_quoted


def all_tokens(tokens: list[Token]) -> list[Token]:
    """These tokens, with the targets of their redirections and the tokens of their substitutions."""
    found = []
    for token in tokens:
        found.append(token)
        if token.target:
            found += all_tokens([token.target])
        for substitution in token.substitutions:
            found += all_tokens(substitution.tokens)
    return found


@lru_cache(maxsize=256)
def shared_tokens(script: str) -> list[Token]:
    """The forgiving reading of a script, made once for all the rules that ask. No caller may change it."""
    return tokenize(script, forgiving=True)


def tokenize(script: str, *, forgiving: bool) -> list[Token]:
    """The script's tokens, the last of which is END.

    A quote or bracket that is never closed raises ShellSyntaxError, or with `forgiving` runs to the end of the script.
    Blanks and comments lie between the tokens. A newline's extent takes in the here-documents that follow it.
    """
    return _Lexer(script, forgiving).read_tokens()


class _Lexer:
    def __init__(self, script: str, forgiving: bool, nesting: int = 0) -> None:
        self.script = script
        self.forgiving = forgiving
        self.nesting = nesting
        self.at = 0
        # Redirections whose here-document begins after the next newline, each with its delimiter.
        self.awaited: list[tuple[Token, str]] = []

    def read_tokens(self, *, in_parentheses: bool = False) -> list[Token]:
        """Read to the end of the script, or past the `)` that closes a substitution."""
        tokens: list[Token] = []
        unclosed: list[str] = []  # within a `case`, a `)` ends a pattern and closes nothing
        while True:
            self._skip_blanks()
            if self._is_at_end() or (in_parentheses and not unclosed and self._sees(")")):
                break
            starts_command = not tokens or tokens[-1].kind == OPERATOR or tokens[-1].text in KEYWORDS
            token = self._token(starts_command)
            tokens.append(token)
            if token.text == "(" or (token.text == "case" and starts_command):
                unclosed.append(token.text)
            elif unclosed and (unclosed[-1], token.text) in (("(", ")"), ("case", "esac")):
                unclosed.pop()
        tokens.append(Token(END, self.at))
        if in_parentheses:
            self._close(")")
        return tokens

    def _token(self, starts_command: bool) -> Token:
        if self._sees(("<(", ">(")):
            return self._process()
        if self._is_at_arithmetic(self.at):
            token = Token(EXPRESSION, self.at)
            self._arithmetic(token)
            return self._finish(token)
        if starts_command and self._sees(("[[ ", "[[\t", "[[\n")):
            return self._conditional()
        return self._redirection() or self._operator() or self._word()

    def _process(self) -> Token:
        token = Token(PROCESS, self.at)
        self._substitution(token)
        return self._finish(token)

    def _conditional(self) -> Token:
        """Read `[[ ... ]]`, in which `<`, `&&` and parentheses are not the shell's operators."""
        token = Token(EXPRESSION, self.at)
        while not self._is_at_end() and not (self._sees("]]") and self.script[self.at - 1] in " \t\n)"):
            if self._sees(("<(", ">(")):
                self._substitution(token)
            else:
                self._piece(token)
        self._close("]]")
        return self._finish(token)

    def _operator(self) -> Token | None:
        operator = self._first_of(_OPERATORS, self.at)
        if not operator:
            return None
        token = Token(OPERATOR, self.at)
        self.at += len(operator)
        self._finish(token)
        if operator == "\n":
            self._here_documents()
            token.end = self.at
        return token

    def _redirection(self) -> Token | None:
        after_descriptor = self.at
        while after_descriptor < len(self.script) and self.script[after_descriptor] in _DIGITS:
            after_descriptor += 1
        operator = self._first_of(_REDIRECTIONS, after_descriptor)
        if not operator:
            return None
        token = Token(REDIRECTION, self.at)
        token.value = operator
        self.at = after_descriptor + len(operator)
        self._finish(token)
        self._skip_blanks()
        if not self._is_at_end() and self.script[self.at] not in _ENDS_A_WORD:
            token.target = self._word()
            token.end = token.target.end
            if operator in ("<<", "<<-"):
                self.awaited.append((token, token.target.value))
        return token

    def _here_documents(self) -> None:
        for redirection, delimiter in self.awaited:
            last_line = re.escape(delimiter)
            if redirection.value == "<<-":
                last_line = r"\t*" + last_line
            closing = self._find_line(last_line)
            redirection.is_here_document_closed = closing is not None
            if not closing:
                # The shell would read on to the end, but the author meant an indented or a CRLF line to close it.
                closing = self._find_line(rf"\t*{re.escape(delimiter)}\r?")
            if closing:
                redirection.here_document = self.script[self.at : closing.start()]
                self.at = closing.end()
            else:
                redirection.here_document = self.script[self.at :]
                self.at = len(self.script)
        self.awaited.clear()

    def _find_line(self, pattern: str) -> re.Match[str] | None:
        return re.compile(rf"^{pattern}$\n?", re.MULTILINE).search(self.script, self.at)

    def _word(self) -> Token:
        token = Token(WORD, self.at)
        token.value = self._pieces_until(_ENDS_A_WORD, token)
        return self._finish(token)

    def _pieces_until(self, stops: str, token: Token, *, in_quotes: bool = False) -> str:
        pieces = []
        while not self._is_at_end() and self.script[self.at] not in stops:
            pieces.append(self._piece(token, in_quotes=in_quotes))
        return "".join(pieces)

    def _piece(self, token: Token, *, in_quotes: bool = False) -> str:
        """Read one piece of a word and return its value. Any substitution in it is added to `token`."""
        ordinary = _ORDINARY_TEXT.match(self.script, self.at)
        if ordinary:
            self.at = ordinary.end()
            return ordinary[0]
        character = self.script[self.at]
        if character == "$":
            return self._dollar(token, in_quotes)
        if character == "`":
            return self._backticks(token)
        self.at += 1
        if character == "\\":
            return self._escaped(in_quotes)
        if character == '"':
            value = self._pieces_until('"', token, in_quotes=True)
            self._close('"')
            return value
        if character == "'" and not in_quotes:
            return self._raw_text_until("'", has_escapes=False)
        return character

    def _escaped(self, in_quotes: bool) -> str:
        if self._is_at_end():
            return ""
        character = self.script[self.at]
        self.at += 1
        if character == "\n":
            return ""
        if in_quotes and character not in '"$`\\':
            return "\\" + character
        return character

    def _raw_text_until(self, closer: str, *, has_escapes: bool) -> str:
        start = self.at
        while not self._is_at_end() and not self._sees(closer):
            if has_escapes and self._sees("\\") and self.at + 1 < len(self.script):
                self.at += 1
            self.at += 1
        text = self.script[start : self.at]
        self._close(closer)
        return text

    def _dollar(self, token: Token, in_quotes: bool) -> str:
        if self._is_at_arithmetic(self.at + 1):
            self.at += 1
            self._arithmetic(token)
            return UNKNOWN
        if self._sees("$("):
            self._substitution(token)
            return UNKNOWN
        if self._sees("${"):
            return self._parameter(token, in_quotes)
        if self._sees("$'") and not in_quotes:
            self.at += 2
            return "$" + self._raw_text_until("'", has_escapes=True)
        self.at += 1
        name = _PARAMETER_NAME.match(self.script, self.at)
        if name:
            token.parameters.append(Parameter(name[0], "", is_quoted=in_quotes))
        return "$"

    def _parameter(self, token: Token, in_quotes: bool) -> str:
        """Read `${...}`, which may hold blanks, quotes and substitutions."""
        self.at += 2
        if not self._may_nest():
            return "${"
        self.nesting += 1
        first_inner = len(token.parameters)
        inside = self._pieces_until("}", token)
        for inner in token.parameters[first_inner:]:
            inner.is_quoted = inner.is_quoted or in_quotes
        name = _PARAMETER_NAME.match(inside)
        if name:
            token.parameters.append(Parameter(name[0], inside[name.end() :], is_quoted=in_quotes))
        self.nesting -= 1
        self._close("}")
        return "${" + inside + "}"

    def _substitution(self, token: Token) -> None:
        self.at += 2
        if self._may_nest():
            self.nesting += 1
            token.substitutions.append(Substitution(self.read_tokens(in_parentheses=True)))
            self.nesting -= 1

    def _backticks(self, token: Token) -> str:
        self.at += 1
        inside = self._raw_text_until("`", has_escapes=True)
        if self._may_nest():
            tokens = _Lexer(inside, forgiving=True, nesting=self.nesting + 1).read_tokens()
            token.substitutions.append(Substitution(tokens, is_in_backticks=True))
        return UNKNOWN

    def _arithmetic(self, token: Token) -> None:
        end = _arithmetic_end(self.script, self.at)
        self.at += 2
        if self._may_nest():
            self.nesting += 1
            while self.at < end:
                self._piece(token)
            self.nesting -= 1

    def _is_at_arithmetic(self, offset: int) -> bool:
        return self.script.startswith("((", offset) and _arithmetic_end(self.script, offset) > 0

    def _skip_blanks(self) -> None:
        """Move past blanks, line continuations and a comment."""
        while True:
            if self._sees(_BLANKS):
                self.at += 1
            elif self._sees("\\\n"):
                self.at += 2
            else:
                break
        if self._sees("#"):
            self.at = self.script.find("\n", self.at)
            if self.at < 0:
                self.at = len(self.script)

    def _may_nest(self) -> bool:
        if self.nesting >= _MAX_NESTING and not self.forgiving:
            raise ShellSyntaxError("the script nests too deeply")
        return self.nesting < _MAX_NESTING

    def _close(self, closer: str) -> None:
        if self._sees(closer):
            self.at += len(closer)
        elif not self.forgiving:
            raise ShellSyntaxError(f"a closing {closer} is missing")

    def _finish(self, token: Token) -> Token:
        token.end = self.at
        token.text = self.script[token.start : token.end]
        return token

    def _first_of(self, choices: tuple[str, ...], offset: int) -> str:
        if self.script.startswith(choices, offset):
            for choice in choices:
                if self.script.startswith(choice, offset):
                    return choice
        return ""

    def _sees(self, text: str | tuple[str, ...]) -> bool:
        return self.script.startswith(text, self.at)

    def _is_at_end(self) -> bool:
        return self.at >= len(self.script)


def _arithmetic_end(script: str, start: int) -> int:
    """The offset after the `))` that closes the `((` at `start`, or -1 if it opens two subshells, as in `((a); b)`."""
    depth = 0
    for parenthesis in _PARENTHESIS.finditer(script, start + 1):
        if parenthesis[0] == "(":
            depth += 1
        else:
            depth -= 1
        if depth == 0 and script.startswith(")", parenthesis.end()):
            return parenthesis.end() + 1
        if depth == 0 or depth > _MAX_NESTING:
            break
    return -1
