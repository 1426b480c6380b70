"""The `gatewright` program."""

import sys


def main() -> int:
    from gatewright.cli import run

    return run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
