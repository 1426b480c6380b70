"""Reads a command's options against a list of those that are known, so that any other spelling is noticed."""

from collections.abc import Collection, Sequence


class Options:
    """`switches` are the options that stand alone, and `with_values` those that take a value."""

    def __init__(self, words: Sequence[str], switches: Collection[str], with_values: Collection[str] = ()) -> None:
        self.given: dict[str, str] = {}
        """Each known option with its last value, which is empty for a switch."""
        self.unknown: list[str] = []
        self.operands: list[str] = []
        self._switches = switches
        self._with_values = with_values
        self._left = list(words)
        while self._left:
            self._read(self._left.pop(0))

    def has(self, *names: str) -> bool:
        return any(name in self.given for name in names)

    def value(self, *names: str) -> str:
        """The value of an option that has these spellings, or ""."""
        for name in reversed(self.given):
            if name in names:
                return self.given[name]
        return ""

    def _read(self, word: str) -> None:
        if word == "--":
            self.operands += self._left
            self._left = []
        elif word.startswith("--"):
            self._read_long(word)
        elif word.startswith("-") and word != "-":
            self._read_short(word)
        else:
            self.operands.append(word)

    def _read_long(self, word: str) -> None:
        name, equals, value = word.partition("=")
        if word in self._switches:
            self.given[word] = ""
        elif name not in self._with_values:
            self.unknown.append(word)
        elif equals:
            self.given[name] = value
        else:
            self.given[name] = self._next_word()

    def _read_short(self, word: str) -> None:
        """Several may share one dash, and the last of them may have its value attached, as in `-amText`."""
        for index in range(1, len(word)):
            name = f"-{word[index]}"
            if name in self._with_values:
                self.given[name] = word[index + 1 :].removeprefix("=") or self._next_word()
                return
            if name in self._switches:
                self.given[name] = ""
            else:
                self.unknown.append(name)

    def _next_word(self) -> str:
        if not self._left:
            return ""
        return self._left.pop(0)
