"""`gatewright server`: starts the language server."""

import argparse
from importlib.util import find_spec

from gatewright.errors import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the only transport; some editors pass this")


def run(args: argparse.Namespace) -> int:
    if not find_spec("pygls"):
        raise UsageError("The language server needs the extra `editor`. Install Gatewright again with `[editor]`.")

    # Imported here, because it needs pygls, which is optional.
    from gatewright.editor.server import serve

    return serve()
