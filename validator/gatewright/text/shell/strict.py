"""Rewrites a bash script so that it ends at the first failure that it does not handle. It is to run with `pipefail`.

`set -e` will not do: it misses `a && b` and `! a`, and stops at `a; test $? -eq 1`. Nor will `pipefail` alone, under
which `a | head -1` fails when `a` has more to say. Text is only inserted, and no line is added.
"""

import re
from typing import NamedTuple

from gatewright.text.patterns import lazy_pattern
from gatewright.text.shell.lexer import END, EXPRESSION, OPERATOR, WORD, ShellSyntaxError, Token, tokenize

# A writer may finish after its reader has gone, so that its own status is known. One that never would, like `yes`,
# is cut off after 16 MB, and the SIGPIPE (141) is not held against it.
_PIPE_FUNCTIONS = (
    "_gw_relay() { command -p cat 2>/dev/null || command -p head -c 16777216 >/dev/null; return 0; }; "
    "_gw_wrote() { return $(($? == 141 ? 0 : $?)); }; "
)
_GUARD = "; case $? in 0) ;; *) {} $? ;; esac"

_FUNCTION_NAME = lazy_pattern(r"[\w:.-]+")
_READS_THE_STATUS = lazy_pattern(r"\$\{?(?:\?|PIPESTATUS)")
_ONLY_PRINTS = lazy_pattern(r"(?:echo|printf)\b[^|>]*")
# `&& exit 1` or `&& { echo found; exit 1; }`: failure is the good outcome of what stands before it.
_LEAVES_ON_SUCCESS = lazy_pattern(r"&&\s*(?:[{(].*\b)?(?:exit|return|break|continue)\b", re.DOTALL)
_ENDS_A_CASE_BRANCH = (";;", ";&", ";;&")
_ENDS_A_BLOCK = frozenset({"", ")", "}", "then", "elif", "else", "fi", "do", "done", "esac", *_ENDS_A_CASE_BRANCH})

# What a failure does to the block that it is in.
_EXIT = "exit"
_RETURN = "return"
_CARRY_ON = ""  # in a condition, a failure is only an answer


class _Insertion(NamedTuple):
    offset: int
    text: str


def strict(script: str) -> str | None:
    """The rewritten script, or None if the script cannot be read."""
    try:
        parser = _Parser(script, tokenize(script, forgiving=False))
        parser.parse()
    except (ShellSyntaxError, RecursionError):
        return None
    insertions = sorted(parser.pipe_wrappers + parser.guards, key=lambda insertion: insertion.offset)
    for offset, text in reversed(insertions):
        script = script[:offset] + text + script[offset:]
    if parser.pipe_wrappers:
        return _PIPE_FUNCTIONS + script
    return script


class _Parser:
    """Follows bash's grammar, and notes what to insert: a guard after a statement, wrappers round a pipe's writers."""

    def __init__(self, script: str, tokens: list[Token]) -> None:
        self.script = script
        self.tokens = tokens
        self.index = 0
        self.guards: list[_Insertion] = []
        self.pipe_wrappers: list[_Insertion] = []

    def parse(self) -> None:
        self._block(_EXIT)
        if self._next.kind != END:
            raise ShellSyntaxError(f"{self._next.text} closes nothing")

    def _block(self, on_failure: str, *, repeats: bool = False) -> None:
        # A statement's guard is held back until the next statement shows that it does not look at the status itself.
        guard = None
        self._skip_newlines()
        while self._next.text not in _ENDS_A_BLOCK:
            start = self._next.start
            self._statement(on_failure)
            statement = self.script[start : self._last_end]
            if guard and not _checks_the_status(statement):
                self.guards.append(guard)
            guard = None
            if on_failure and self._next.text != "&" and not _LEAVES_ON_SUCCESS.search(statement):
                guard = _Insertion(self._last_end, _GUARD.format(on_failure))
            if self._next.text in (";", "&"):
                self._advance()
            self._skip_newlines()
        # The last statement's status is the block's own, unless the next round of a loop replaces it.
        if guard and repeats:
            self.guards.append(guard)

    def _statement(self, on_failure: str) -> None:
        """Read pipelines that are joined by `&&` and `||`."""
        earlier_guards = len(self.guards)
        self._pipeline(on_failure)
        while self._next.text in ("&&", "||"):
            if self._advance().text == "||":
                del self.guards[earlier_guards:]  # an exit would skip the fallback
            self._skip_newlines()
            self._pipeline(on_failure)

    def _pipeline(self, on_failure: str) -> None:
        while self._next.text in ("!", "time"):
            if self._advance().text == "!":
                on_failure = _CARRY_ON
        writers = []
        start = self._next.start
        self._command(on_failure)
        while self._next.text in ("|", "|&"):
            writers.append((start, self._last_end, self._next.end))
            self._advance()
            self._skip_newlines()
            start = self._next.start
            self._command(on_failure)
        if not writers:
            return
        rest_of_line = self.script[self._next.start :].partition("\n")[0]
        is_condition = on_failure == _CARRY_ON or _LEAVES_ON_SUCCESS.match(rest_of_line)
        for start, end, after_pipe in writers:
            self.pipe_wrappers.append(_Insertion(start, " { "))
            if is_condition:
                # In `! a | grep x`, a failure of `a` must not turn a match into a pass.
                self.pipe_wrappers.append(_Insertion(end, " || :; }"))
            else:
                self.pipe_wrappers.append(_Insertion(end, " || _gw_wrote; }"))
                self.pipe_wrappers.append(_Insertion(after_pipe, " _gw_relay |"))

    def _command(self, on_failure: str) -> None:
        if self._skip_function_header():
            self._skip_newlines()
            self._command(_RETURN)
        elif self._compound_command(on_failure):
            # Redirections may follow, and so may a keyword without a `;` before it.
            while self._next.kind != OPERATOR and self._next.text not in _ENDS_A_BLOCK:
                self._word()
        else:
            self._word()
            while self._next.kind not in (OPERATOR, END):
                self._word()

    def _skip_function_header(self) -> bool:
        """Move past `name()`, `function name` or `function name()`, if that is what comes next."""
        has_keyword = self._next.text == "function"
        name = self.index + 1 if has_keyword else self.index
        has_parentheses = [token.text for token in self.tokens[name + 1 : name + 3]] == ["(", ")"]
        if not (has_keyword or has_parentheses) or not _FUNCTION_NAME.fullmatch(self.tokens[name].text):
            return False
        self.index = name + 1
        if has_parentheses:
            self.index += 2
        return True

    def _compound_command(self, on_failure: str) -> bool:
        """Read a compound command, if that is what comes next."""
        opener = self._next.text
        if self._next.kind == EXPRESSION:
            self._advance()
        elif opener == "(":
            self._enclosed_block("(", ")", on_failure)
        elif opener == "{":
            self._enclosed_block("{", "}", on_failure)
        elif opener == "if":
            self._if(on_failure)
        elif opener in ("for", "while", "until"):
            self._loop(on_failure)
        elif opener == "case":
            self._case(on_failure)
        else:
            return False
        return True

    def _enclosed_block(self, opener: str, closer: str, on_failure: str) -> None:
        self._expect(opener)
        self._block(on_failure)
        self._expect(closer)

    def _if(self, on_failure: str) -> None:
        while self._next.text in ("if", "then", "elif", "else"):
            if self._advance().text in ("if", "elif"):
                self._block(_CARRY_ON)
            else:
                self._block(on_failure)
        self._expect("fi")

    def _loop(self, on_failure: str) -> None:
        self._advance()
        self._block(_CARRY_ON)  # `name in words` reads as a command
        self._expect("do")
        self._block(on_failure, repeats=True)
        self._expect("done")

    def _case(self, on_failure: str) -> None:
        self._expect("case")
        self._word()
        self._skip_newlines()
        self._expect("in")
        self._skip_newlines()
        while self._next.text != "esac":
            while self._next.text != ")":
                if self._next.text in ("(", "|"):
                    self._advance()
                self._word()
            self._expect(")")
            self._block(on_failure)
            if self._next.text in _ENDS_A_CASE_BRANCH:
                self._advance()
            self._skip_newlines()
        self._expect("esac")

    def _word(self) -> None:
        """Read a word or a redirection, with the parentheses of an array or a pattern: `a=(1 2)`, `@(a|b)`."""
        if self._next.kind in (OPERATOR, END):
            raise ShellSyntaxError("a word is missing")
        token = self._advance()
        if (token.target or token).kind != WORD or self._next.text != "(" or self._next.start != token.end:
            return
        self._expect("(")
        depth = 1
        while depth:
            text = self._advance().text
            if text == "(":
                depth += 1
            elif text == ")":
                depth -= 1

    @property
    def _next(self) -> Token:
        return self.tokens[self.index]

    @property
    def _last_end(self) -> int:
        return self.tokens[self.index - 1].end

    def _advance(self) -> Token:
        """Move past the next token, and parse the substitutions in it."""
        token = self._next
        if token.kind == END:
            raise ShellSyntaxError("the script ends too soon")
        self.index += 1
        for substitution in (token.target or token).substitutions:
            if not substitution.is_in_backticks:
                inner = _Parser(self.script, substitution.tokens)
                inner.parse()
                # Its guards are left out, as an exit would only cut short what it prints.
                self.pipe_wrappers += inner.pipe_wrappers
        return token

    def _expect(self, text: str) -> None:
        if self._advance().text != text:
            raise ShellSyntaxError(f"{text} is missing")

    def _skip_newlines(self) -> None:
        while self._next.text == "\n":
            self._advance()


def _checks_the_status(statement: str) -> bool:
    """Whether a statement acts on the status of the one before it. `echo $?` does not."""
    return bool(_READS_THE_STATUS.search(statement)) and not _ONLY_PRINTS.fullmatch(statement)
