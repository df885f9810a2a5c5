"""Numba decorators, with a disk cache that notices edits to the functions a kernel calls.

`NUMBA_DISABLE_JIT=1` runs everything decorated here as plain Python.

Under a Numba later than `HOOKS_CHECKED_UP_TO`, the private hooks in `numba_hooks` are left out. To
follow a release, raise that number and run the tests. What stays beyond Numba's public API is
`njit`'s option `_nrt`, and in `intrinsics` and Golf's `lanes` the helpers that its guide to
extensions uses: `cgutils`, and the context's `make_array`, `get_constant` and `get_value_type`.
"""

import gc
import hashlib
import multiprocessing
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, overload

import numba

HOOKS_CHECKED_UP_TO = (0, 68)

_HOOKS = "golf_envs.core.numba_hooks"

hooks: Any = None
if numba.version_info.short <= HOOKS_CHECKED_UP_TO:
    with suppress(ImportError):
        hooks = import_module(_HOOKS)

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
    options |= {"forceinline": inline, "_nrt": False}
    if INTERPRETED or not hooks:
        notes = function.__annotations__
        wide = {name: numba.int64 for name in notes if notes[name] is int and name != "return"}
        return _jit(function, locals=wide, **options)
    dispatcher = _jit(function, **hooks.PART_OPTIONS | options)
    hooks.widen_whole_numbers(dispatcher)
    return dispatcher


def kernel(function: Callable | None = None, *, allocates: bool = False, **options: Any) -> Any:
    """Compile and cache a function that Python calls. It releases the GIL.

    Always pass it the same types: Numba's cache can mix up two signatures that two processes
    save at the same moment. Pass in scratch records too: a record does not keep its array alive.
    """
    if function is None:
        return partial(kernel, allocates=allocates, **options)
    if INTERPRETED:
        return function
    # Numba stamps the cache with the kernel's own file alone, and so would miss an edited rule.
    stamp = f"{_fingerprint(function.__module__)}_{_CONFIG.BOUNDSCHECK}"
    if hooks:
        options = hooks.KERNEL_OPTIONS | options
    else:  # It names a cache's files after the function, so older ones are never opened.
        function.__qualname__ = f"{function.__name__}_{stamp}"
    try:
        dispatcher = _jit(function, _nrt=allocates, cache=True, **options)
        if hooks:
            hooks.stamp_cache(dispatcher, stamp)
    except RuntimeError:  # Nowhere is writable, so each process compiles for itself.
        dispatcher = _jit(function, _nrt=allocates, **options)
    if hooks:
        hooks.around_compiling(dispatcher, _compiling())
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
    reached, waiting = set(), [module, _HOOKS]
    while waiting:
        name = waiting.pop()
        if name not in reached:
            reached.add(name)
            for parent, names in _IMPORT.findall(_source(name)):
                children = [parent + b"." + child for child in re.findall(rb"\w+", names)]
                waiting += [found.decode() for found in (parent, *children)]
    return hashlib.sha256(b"".join(map(_source, sorted(reached)))).hexdigest()[:20]


@cache
def _source(module: str) -> bytes:
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_bytes() if path.is_file() else b""
