"""The one reader of POSIX shell commands. Nothing is expanded or run.

`lexer` turns a script into tokens, and the other modules stand on it:

- `commands` lists the simple commands of any script, however broken;
- `bashisms` finds what a plain `sh` cannot run;
- `literal` lists them only if the script can mean nothing else;
- `strict` rewrites a script so that it stops at its first failure.

The hook imports this package, so it uses the standard library alone and compiles few patterns.
"""

from gatewright.text.shell.commands import Command, split_commands
from gatewright.text.shell.literal import literal_commands

__all__ = ["Command", "literal_commands", "split_commands"]
