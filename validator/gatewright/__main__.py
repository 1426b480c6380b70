"""The `gatewright` program."""

import gc
import sys


def main() -> int:
    gc.set_threshold(500_000)  # a run is short and keeps most of what it makes
    if sys.argv[1:2] == ["hook"]:  # before argparse, which alone would double a hook's time
        from gatewright.workflow.hook import main as hook

        return hook(sys.argv[2:])
    from gatewright.cli import run

    status = run(sys.argv[1:])
    gc.freeze()  # and nothing is gained by collecting it on the way out
    return status


if __name__ == "__main__":
    sys.exit(main())
