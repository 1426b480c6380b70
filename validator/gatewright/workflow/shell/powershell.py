"""A PowerShell script, split into its statements. Nothing is expanded or run."""

import re

from gatewright.text.shell.lexer import UNKNOWN

_PUNCTUATION = re.compile(
    r"""(?P<space>[^\S\n]+|`\r?\n|<\#(?s:.*?)(?:\#>|\Z)|\#[^\n]*)  # blanks, a continued line or a comment
      | (?P<merge>[\d*]?>&\d)                                      # 2>&1
      | (?P<redirect>[\d*]?>>?[^\S\n]*)
      | (?P<comma>,\s*)
      | (?P<separator>(?:&&|\|\|?)\s*|[;&\n)}])""",
    re.VERBOSE,
)
_ASSIGNMENT = re.compile(
    r"""(?:\[[\w.\[\]]+\][ ]*)?                  # a type, such as [string]
        (?:\$(?P<variable>[\w:]+)|[\w$.\[\]]+)   # a variable, or else a member or a key
        [ ]*(?P<operator>[-+]?)=\s*""",
    re.VERBOSE,
)
_STARTS_AN_EXPRESSION = re.compile(r"""['"$(\[{@\d-]""")
_HERE_STRING = re.compile(r"""@(['"])[ \t]*\r?\n(?P<text>.*?)(?:(?<=\n)\1@|\Z)""", re.DOTALL)
_SINGLE_QUOTED = re.compile(r"'((?:''|[^'])*)'?")
_VARIABLE = re.compile(r"\$(?:\{([^}]*)\}|(\w+(?::\w+)?))")  # ${any name}, $name or $env:NAME
_ENDS_A_WORD = re.compile(r"[\s;&|,)}]|`\r?\n")
_ESCAPES = {"n": "\n", "t": "\t"}
_MAX_NESTING = 20


class Statement:
    """A call of a command, or an expression."""

    def __init__(self) -> None:
        # Each argument is a list, as `a, b` is one argument. The first is the command, unless this is an expression.
        self.arguments: list[list[str]] = []
        self.writes: list[str] = []  # the files that its output is redirected to
        self.is_expression = False
        self.variable = ""  # the variable that is given its result
        self.then = ""  # the operator after it

    @property
    def values(self) -> list[str]:
        """The statement's result, as far as the script shows it."""
        words = [word for argument in self.arguments for word in argument]
        if self.is_expression and len(self.arguments) == 1:
            return words
        if len(words) > 2 and words[0].lower() == "join-path" and not any(word.startswith("-") for word in words):
            return ["/".join(words[1:])]
        return [UNKNOWN]


def split_statements(script: str) -> list[Statement]:
    """The statements in the order they run, those in brackets included. Broken quoting is read as far as it goes."""
    reader = _Reader(script)
    while reader.at < len(script):
        reader.block(depth=0)
    return reader.statements


class _Reader:
    def __init__(self, script: str) -> None:
        self.script = script
        self.at = 0
        self.statements: list[Statement] = []

    def block(self, depth: int) -> list[str]:
        """Read past the closing bracket. Return the block's values, which are known only if it is one statement."""
        in_block: list[Statement] = []
        operator = ""
        while self.at < len(self.script) and operator not in (")", "}"):
            statement = self._statement(depth, follows_call_operator=operator == "&")
            operator = statement.then
            if statement.arguments or statement.writes:
                in_block.append(statement)
                self.statements.append(statement)
        if len(in_block) == 1:
            return in_block[0].values
        return [UNKNOWN]

    def _statement(self, depth: int, *, follows_call_operator: bool) -> Statement:
        statement = Statement()
        follows_comma = False
        while self.at < len(self.script):
            punctuation = self._take(_PUNCTUATION)
            if not punctuation:
                if follows_comma:
                    statement.arguments[-1] += self._word(depth)
                elif statement.arguments:
                    statement.arguments.append(self._word(depth))
                else:
                    self._begin(statement, depth, follows_call_operator)
                follows_comma = False
            elif punctuation["separator"]:
                statement.then = punctuation[0].strip() or "\n"
                break
            elif punctuation["redirect"]:
                statement.writes += self._word(depth)
            elif punctuation["comma"] and statement.arguments:
                follows_comma = True
        return statement

    def _begin(self, statement: Statement, depth: int, follows_call_operator: bool) -> None:
        """Read the start of a statement: an assignment's left side, or else the first word."""
        assignment = self._take(_ASSIGNMENT)
        if assignment:
            statement.variable = (assignment["variable"] or "").upper()
            if assignment["operator"]:  # the result of `+=` depends on the value before
                statement.arguments.append([UNKNOWN])
            return
        if not follows_call_operator and _STARTS_AN_EXPRESSION.match(self.script, self.at):
            statement.is_expression = True
        statement.arguments.append(self._word(depth))

    def _word(self, depth: int) -> list[str]:
        """Read one word and return its values. An array such as `@(a, b)` has several."""
        here_string = self._take(_HERE_STRING)
        if here_string:
            return [here_string["text"]]
        text = ""
        while self.at < len(self.script) and not _ENDS_A_WORD.match(self.script, self.at):
            character = self.script[self.at]
            if character not in "({":
                text += self._piece(depth)
                continue
            values = self._bracketed(depth)
            if "::" in text:
                # A static method is taken for a command with those arguments.
                method = Statement()
                method.arguments = [[word] for word in (text, *values)]
                self.statements.append(method)
            elif character == "(" and text in ("", "@") and not self._is_at_a_member():
                return values
            text = UNKNOWN
        return [text]

    def _piece(self, depth: int, *, in_quotes: bool = False) -> str:
        """Read one piece of a word and return its value. A variable is respelt as `${NAME}`."""
        if self.script.startswith("$(", self.at):
            self.at += 1
            self._bracketed(depth)
            return UNKNOWN
        variable = self._take(_VARIABLE)
        if variable:
            if not in_quotes and self._is_at_a_member():
                return UNKNOWN
            name = variable[1] or variable[2] or ""
            return "${" + name.upper() + "}"
        if not in_quotes:
            quoted = self._take(_SINGLE_QUOTED)
            if quoted:
                return quoted[1].replace("''", "'")
        character = self._take_character()
        if character == "`":
            escaped = self._take_character()
            return _ESCAPES.get(escaped, escaped)
        if character == '"':
            return self._double_quoted(depth)
        return character

    def _double_quoted(self, depth: int) -> str:
        pieces = []
        while self.at < len(self.script) and self.script[self.at] != '"':
            pieces.append(self._piece(depth, in_quotes=True))
        self.at += 1
        return "".join(pieces)

    def _bracketed(self, depth: int) -> list[str]:
        self.at += 1
        if depth >= _MAX_NESTING:
            return [UNKNOWN]
        return self.block(depth + 1)

    def _is_at_a_member(self) -> bool:
        return self.script.startswith((".", "["), self.at)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.script, self.at)
        if found:
            self.at = found.end()
        return found

    def _take_character(self) -> str:
        self.at += 1
        return self.script[self.at - 1 : self.at]
