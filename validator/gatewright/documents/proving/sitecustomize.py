"""Points editable installs at the scratch copy, in a Python that was not itself copied.

The project's own Python runs this file as it starts. That may be an old version, so the syntax here stays simple.
"""

import importlib
import os
import sys


def _remap(path: str) -> str:
    """The path's place in the copy, or the path itself if it is outside the project."""
    origin = os.environ["GATEWRIGHT_PROVE_ORIGIN"]
    real = os.path.realpath(path)
    if not os.path.isabs(path) or not (real + os.sep).startswith(origin + os.sep):
        return path
    return os.environ["GATEWRIGHT_PROVE_COPY"] + real[len(origin) :]


def _redirect_imports() -> None:
    sys.path[:] = map(_remap, sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # setuptools
            mapping = getattr(module, "MAPPING", {})
            mapping.update({package: _remap(path) for package, path in mapping.items()})
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = map(_remap, paths)
    for finder in sys.meta_path:  # editables, for hatchling and pdm
        mapping = getattr(finder, "_redirections", {})
        mapping.update({package: _remap(path) for package, path in mapping.items()})


def _run_hidden_sitecustomize() -> None:
    """Run the sitecustomize that this one hides."""
    sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
    own = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, own)


if __name__ == "sitecustomize" and "GATEWRIGHT_PROVE_COPY" in os.environ:
    _redirect_imports()
    _run_hidden_sitecustomize()
    _redirect_imports()  # the other file may have added paths
