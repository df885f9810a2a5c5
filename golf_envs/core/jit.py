"""Numba decorators, with a disk cache that notices edits to the functions a kernel calls.

`NUMBA_DISABLE_JIT=1` runs everything decorated here as plain Python.
"""

import gc
import hashlib
import multiprocessing
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, overload

import numba

from golf_envs.core.numba_hooks import (
    around_compiling,
    lean_options,
    stamp_cache,
    widen_whole_numbers,
)

_Function = TypeVar("_Function", bound=Callable)

_CONFIG: Any = numba.config
INTERPRETED = bool(_CONFIG.DISABLE_JIT)

NOTICE_SECONDS = 1.0
"""A compile that takes longer says so on a terminal."""

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from (golf_envs[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}


@overload
def compiled(function: _Function) -> _Function: ...
@overload
def compiled(*, inline: bool = True, **options: Any) -> Callable[[_Function], _Function]: ...
def compiled(function: Callable | None = None, *, inline: bool = True, **options: Any) -> Any:
    """Compile a function that only other compiled code calls. It cannot allocate arrays.

    Reference counting is off, because it would cost more than most rules do.
    """
    if function is None:
        return partial(compiled, inline=inline, **options)
    options = lean_options(False, called_from_python=False) | options
    dispatcher = _jit(function, forceinline=inline, **options)
    if not INTERPRETED:
        widen_whole_numbers(dispatcher)
    return dispatcher


def kernel(function: Callable | None = None, *, allocates: bool = False, **options: Any) -> Any:
    """Compile and cache a function that Python calls. It releases the GIL.

    Always pass it the same types: Numba's cache can mix up two signatures that two processes
    save at the same moment. Pass in scratch records too: a record does not keep its array alive.
    """
    if function is None:
        return partial(kernel, allocates=allocates, **options)
    dispatcher = _jit(function, **lean_options(allocates, called_from_python=True), **options)
    if INTERPRETED:
        return dispatcher
    around_compiling(dispatcher, _compiling())
    try:
        dispatcher.enable_caching()
    except RuntimeError:  # Nowhere is writable, so each process compiles for itself.
        return dispatcher
    # Numba stamps the cache with the kernel's own file alone, and so would miss an edited rule.
    stamp_cache(dispatcher, (_fingerprint(function.__module__), _CONFIG.BOUNDSCHECK))
    return dispatcher


@contextmanager
def _compiling() -> Iterator[None]:
    """Numba makes millions of objects that live on, so collecting garbage would only slow it."""
    collecting, notice = gc.isenabled(), threading.Timer(NOTICE_SECONDS, _say_compiling)
    gc.disable()
    notice.start()
    try:
        yield
    finally:
        notice.cancel()
        notice.join()  # A process should not fork while it has a second thread.
        if collecting:
            gc.enable()


@cache
def _say_compiling() -> None:
    """Once, and not in each worker."""
    if sys.stderr is not None and sys.stderr.isatty() and multiprocessing.parent_process() is None:
        print("golf-envs: compiling for this machine; later runs will skip this.", file=sys.stderr)


def _jit(function: Callable, **options: Any) -> Any:
    return numba.njit(function, **_OPTIONS | options)


@cache
def _fingerprint(module: str) -> str:
    """A hash of the module's source and of all that it imports from this package."""
    reached, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in reached:
            reached.add(name)
            for parent, names in _IMPORT.findall(_source(name)):
                children = [parent + b"." + child for child in re.findall(rb"\w+", names)]
                waiting += [found.decode() for found in (parent, *children)]
    return hashlib.sha256(b"".join(map(_source, sorted(reached)))).hexdigest()


@cache
def _source(module: str) -> bytes:
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_bytes() if path.is_file() else b""
