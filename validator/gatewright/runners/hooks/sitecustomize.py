"""Makes pytest and unittest report, if this Python should come to import them.

The project's own Python runs this file as it starts. That may be an old version, so the syntax here stays simple.
"""

import importlib
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HERE = os.path.dirname(__file__)
_WATCHERS = {"_pytest.config": "watch_pytest", "unittest.suite": "watch_unittest"}


def _watch(module: "Any") -> None:
    name = "gatewright_python"
    if name not in sys.modules:
        machinery = importlib.import_module("importlib.machinery")
        spec = machinery.PathFinder.find_spec(name, [_HERE])
        if not spec:
            return  # the run has ended, and its folder has gone
        watchers = importlib.import_module("importlib.util").module_from_spec(spec)
        try:
            spec.loader.exec_module(watchers)
        except Exception:
            return  # this Python is too old, or the project hides a standard module, so there is no report
        sys.modules[name] = watchers
    getattr(sys.modules[name], _WATCHERS[module.__name__])(module)


class _Loader:
    def __init__(self, loader: "Any") -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._loader, name)

    def exec_module(self, module: "Any") -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _watch(module)


class _Finder:
    """Waits for a runner to be imported, since importing one would slow and change every other program."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name not in _WATCHERS:
            return None
        spec = importlib.import_module("importlib.machinery").PathFinder.find_spec(name, path)
        if spec and hasattr(spec.loader, "exec_module"):
            spec.loader = _Loader(spec.loader)
        return spec


def _run_hidden_sitecustomize() -> None:
    """Run the sitecustomize that this one hides."""
    sys.path[:] = [path for path in sys.path if path != _HERE]
    own = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, own)


if __name__ == "sitecustomize":
    for _name in _WATCHERS:
        if _name in sys.modules:  # a .pth file has imported it
            _watch(sys.modules[_name])
    sys.meta_path.insert(0, _Finder())
    _run_hidden_sitecustomize()
