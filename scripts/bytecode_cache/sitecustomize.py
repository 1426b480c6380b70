"""Keeps compiled modules in the folder that BYTECODE_CACHE names, for scripts/prove.

`gatewright prove` lets no bytecode into its copy, since Python knows a file only by its size and its second. So each
run of a test would compile the whole tool. Here a module is known by its content, so a break always has its effect.
"""

import hashlib
import marshal
import os
import sys
from importlib.machinery import SourceFileLoader
from typing import Any

_FOLDER = os.environ["BYTECODE_CACHE"]
_compile: Any = SourceFileLoader.source_to_code


def _compile_once(loader: SourceFileLoader, source: Any, path: str, **options: Any) -> Any:
    if not isinstance(source, bytes):
        return _compile(loader, source, path, **options)
    key = ascii([sys.version, sys.flags.optimize, options, path]).encode() + source
    cached = os.path.join(_FOLDER, hashlib.sha256(key).hexdigest())
    if os.path.exists(cached):
        with open(cached, "rb") as file:
            return marshal.loads(file.read())
    code = _compile(loader, source, path, **options)
    unfinished = f"{cached}.{os.urandom(8).hex()}"
    with open(unfinished, "wb") as file:
        marshal.dump(code, file)
    os.replace(unfinished, cached)
    return code


SourceFileLoader.source_to_code = _compile_once  # type: ignore[assignment, method-assign]
