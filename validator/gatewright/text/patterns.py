"""Regular expressions that are compiled on first use. A run on one file needs few of the linter's hundreds."""

import re
from typing import Any, AnyStr, cast


class _LazyPattern:
    """Stands in for a compiled pattern, and compiles it when one of its methods is first asked for."""

    def __init__(self, source: Any, flags: int) -> None:
        self.pattern = source
        self.flags = flags

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(re.compile(self.pattern, self.flags), name)
        # It is kept on the instance, so that later calls go straight to the compiled pattern.
        setattr(self, name, attribute)
        return attribute


def lazy_pattern(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Like `re.compile`, but it does no work until the pattern is used."""
    return cast("re.Pattern[AnyStr]", _LazyPattern(source, flags))
