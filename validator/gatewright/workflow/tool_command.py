"""A call of `gatewright` in the agent's shell, taken apart far enough to tell whether it needs a permission prompt."""

import os

STANDARD_INPUT = "-"

_OPTIONS_WITH_A_VALUE = ("--kind", "--format", "--task", "--timeout", "--name", "--request", "--base")


class ToolCommand:
    """For `gatewright verify plan.md --task 2`, the name is verify, the operand plan.md and the option --task."""

    def __init__(self, arguments: list[str], cwd: str) -> None:
        self.name = arguments[0]
        self.operands: list[str] = []
        self.options: set[str] = set()
        previous = ""
        for word in arguments[1:]:
            if word.startswith("-") and word != STANDARD_INPUT:
                self.options.add(word.partition("=")[0])
            elif previous not in _OPTIONS_WITH_A_VALUE:
                self.operands.append(word)
            previous = word
        self.paths = [os.path.realpath(os.path.join(cwd, operand)) for operand in self.operands]
        """The operands taken as real paths."""
