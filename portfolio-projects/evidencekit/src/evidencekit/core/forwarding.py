"""Keep released import paths working after their code has moved.

Each package's `moved.toml` says where its released names are now. A name that only
`evidencekit.legacy` still holds is given with a `DeprecationWarning`.
"""

import importlib
import pkgutil
import sys
import tomllib
import warnings
from collections.abc import Sequence
from functools import cache, partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

_LEGACY = "evidencekit.legacy"


def forward_released_names(package: str) -> None:
    """Answer imports of the modules that `package` lists in its `moved.toml`."""
    sys.meta_path.insert(0, _Finder(package))
    vars(sys.modules[package])["__getattr__"] = partial(_fetch, package)


def released_modules(kind: type) -> list[str]:
    """Return the modules under which stored data, such as a checkpoint, may name this class."""
    modules = _moves(kind.__module__)["modules"]
    return [old for old, homes in modules.items() if kind.__module__ in homes]


class Retired:
    """A released method or attribute that the products no longer use. Its code is in the legacy package.

    class Inbox:
        post = Retired("ambient:post")
    """

    def __init__(self, place: str) -> None:
        self._place = f"{_LEGACY}.{place}"

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = f"{owner.__name__}.{name}"

    def __get__(self, instance: object, owner: type) -> Any:
        if instance is not None:
            _warn(self._name)
        return pkgutil.resolve_name(self._place).__get__(instance, owner)


def _warn(name: str, depth: int = 3) -> None:
    message = f"{name} is deprecated: it keeps working, but nothing in this project uses it any more"
    warnings.warn(message, DeprecationWarning, stacklevel=depth)


def _moves(module: str) -> dict[str, Any]:
    return _table_of(module.partition(".")[0])


@cache
def _table_of(package: str) -> dict[str, Any]:
    folder = Path(sys.modules[package].__path__[0])
    return tomllib.loads((folder / "moved.toml").read_text("utf-8"))


def _locate(module: str, name: str) -> tuple[ModuleType, str]:
    """Return the module that now holds a released name, and what it is called there."""
    moves = _moves(module)
    if renamed := moves["names"].get(f"{module}:{name}"):
        home, _, new_name = renamed.partition(":")
        return importlib.import_module(home), new_name
    if not name.startswith("__"):
        for home in map(importlib.import_module, moves["modules"].get(module, [])):
            if name in vars(home):
                return home, name
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


def _fetch(module: str, name: str) -> Any:
    if f"{module}.{name}" in _moves(module)["modules"]:
        return importlib.import_module(f"{module}.{name}")
    home, new_name = _locate(module, name)
    if home.__name__.startswith(_LEGACY):
        _warn(f"{module}.{name}", depth=4)
    return getattr(home, new_name)


class _MovedModule(ModuleType):
    """A module that has handed some or all of its names to others. Patching one changes it where it is now."""

    _replaced: dict[str, list[object]]  # by name, the values from before each assignment

    def __getattr__(self, name: str) -> Any:
        return _fetch(self.__name__, name)

    def _has_moved(self, name: str) -> bool:
        if name in vars(self):
            return False
        try:
            _locate(self.__name__, name)
        except AttributeError:
            return False
        return True

    def __setattr__(self, name: str, value: object) -> None:
        if isinstance(value, ModuleType) or not self._has_moved(name):
            super().__setattr__(name, value)
            return
        home, new_name = _locate(self.__name__, name)
        self._replaced.setdefault(name, []).append(getattr(home, new_name))
        setattr(home, new_name, value)

    def __delattr__(self, name: str) -> None:
        """`mock.patch` ends by deleting what it set."""
        if self._replaced.get(name):
            home, new_name = _locate(self.__name__, name)
            setattr(home, new_name, self._replaced[name].pop())
        else:
            super().__delattr__(name)

    @property
    def __all__(self) -> list[str]:
        if "__all__" in vars(self):
            return list(vars(self)["__all__"])
        moves = _moves(self.__name__)
        names = [key.partition(":")[2] for key in moves["names"] if key.startswith(f"{self.__name__}:")]
        homes = [importlib.import_module(home) for home in moves["modules"][self.__name__]]
        for home in [self, *homes]:
            names += [name for name in vars(home) if not name.startswith("_")]
        return names


def _start_forwarding(module: ModuleType) -> None:
    vars(module)["_replaced"] = {}
    module.__class__ = _MovedModule


class _MovedLoader:
    """Loads a module that has no file any more."""

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        _start_forwarding(module)


class _SplitLoader(SourceFileLoader):
    """Loads a module that is still there, but has handed some of its names to others."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _start_forwarding(module)


class _Finder:
    def __init__(self, package: str) -> None:
        self._prefix = f"{package}."

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not name.startswith(self._prefix) or name not in _moves(name)["modules"]:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin:
            spec.loader = _SplitLoader(name, spec.origin)
            return spec
        is_package = any(other.startswith(f"{name}.") for other in _moves(name)["modules"])
        loader: Any = _MovedLoader()
        return ModuleSpec(name, loader, is_package=is_package)
