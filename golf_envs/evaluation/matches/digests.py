"""A digest of a user's agent as it stands in memory: its code, and all that the code can reach.

Files alone cannot say that an agent is unchanged, since it may be wrapped, import its neighbours
or load weights. A version stated by the user is forgotten after the next edit, and a few trial
games can miss a small change. The pickler does the walking, and what it writes is only hashed.
"""

import hashlib
import os
import pickle
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

from golf_envs.core.game import Game
from golf_envs.envs.base import BaseEnv

_INSTALLED = tuple(
    sysconfig.get_path(kind) for kind in ("stdlib", "platstdlib", "purelib", "platlib")
)
_NOT_BEHAVIOUR = {"__dict__", "__weakref__", "_abc_impl", "__slotnames__", "__builtins__"}
_NOT_BEHAVIOUR |= {"__loader__", "__spec__", "__dataclass_fields__", "__annotations__"}
_LONGEST_PATH = 1024


def digest_of(agent: Any, package: str) -> str | None:
    """None if some part of it cannot be read. `package` is the user's, even if it is installed."""
    digest = hashlib.sha256()
    try:
        _Walker(digest, package).dump(agent)
    except Exception:  # A lock, a socket, a session of some runtime: they fail in many ways.
        return None
    return digest.hexdigest()


class _Walker(pickle.Pickler):
    def __init__(self, digest: Any, package: str) -> None:
        super().__init__(SimpleNamespace(write=digest.update))
        self._digest, self._package = digest, package
        self._folders, self._read = {Path.cwd(): None}, set[Path]()

    def persistent_id(self, value: Any) -> Any:
        """Sees every value, even the built-in ones that `reducer_override` does not."""
        if isinstance(value, str | Path) and len(str(value)) < _LONGEST_PATH:
            for folder in self._folders:  # A file that it names may be read at any move.
                self._add_file(folder / value)
        # A set's order changes from one process to the next.
        return tuple(sorted(value, key=repr)) if type(value) in (set, frozenset) else None

    def _add_file(self, path: Path) -> None:
        if os.path.isfile(path) and path not in self._read:  # noqa: PTH113 - it never raises.
            self._read.add(path)
            with path.open("rb") as file:
                self._digest.update(hashlib.file_digest(file, "sha256").digest())

    def reducer_override(self, value: Any) -> Any:
        parts = self._parts(value)
        # As state, the parts are written after the value is, so they may refer back to it.
        return NotImplemented if parts is None else (dict, (), parts)

    def _parts(self, value: Any) -> Any:
        """What stands for a value that pickling would only name, or would write afresh."""
        if isinstance(value, ModuleType):
            return value.__name__, self._contents(value, value.__name__)
        if isinstance(value, type):
            if value is dict:
                return None
            contents = self._contents(value, value.__module__)
            return value.__qualname__, contents, value.__bases__
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names
        if isinstance(value, property):
            return (value.fget,)
        if isinstance(value, MappingProxyType):
            return (dict(value),)
        if isinstance(value, cached_property):
            return (value.func,)
        if isinstance(value, BaseEnv):  # Its buffers hold whatever was in memory.
            engine = getattr(value, "engine", getattr(value, "_engine", None))
            return type(value), value.game, getattr(engine, "seating", None)
        if isinstance(value, Game):
            return type(value), value.options
        if hasattr(type(value), "detach") and hasattr(type(value), "__array__"):  # A tensor.
            return (value.detach().cpu().double().numpy(),)
        if (
            callable(value)
            and "__wrapped__" in getattr(value, "__dict__", ())
            and not self._is_users(type(value).__module__)
        ):
            return type(value), value.__wrapped__  # Cached or compiled.
        if isinstance(value, staticmethod | classmethod):
            return (value.__func__,)
        return None

    def _is_users(self, module: str | None) -> bool:
        top = str(module).partition(".")[0]
        if top == "golf_envs" or top in sys.builtin_module_names:
            return False
        file = getattr(sys.modules.get(str(module)), "__file__", None) or ""
        return top == self._package or not file.startswith(_INSTALLED)

    def _contents(self, owner: Any, module: str) -> Any:
        """A user's module or class in full. A library's is known by its version."""
        if not self._is_users(module):
            return str(getattr(sys.modules.get(module.partition(".")[0]), "__version__", ""))
        if file := getattr(sys.modules.get(module), "__file__", None):
            self._add_file(Path(file))
            self._folders[Path(file).absolute().parent] = None
        return {name: each for name, each in vars(owner).items() if name not in _NOT_BEHAVIOUR}

    def _function(self, function: FunctionType) -> Any:
        enclosed = []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # Not yet assigned.
                enclosed.append(cell.cell_contents)
        own = (function.__qualname__, enclosed, function.__defaults__, function.__kwdefaults__)
        # Not `__module__`, which a decorator copies from the function that it wraps.
        module = function.__globals__.get("__name__", "")
        if not self._is_users(module):
            return own, self._contents(function, module)
        names = list(_names_in(function.__code__))
        used = {name: function.__globals__[name] for name in names if name in function.__globals__}
        imported = [sys.modules[name] for name in names if name in sys.modules]
        return own, self._contents(function, module), function.__code__, used, imported


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
