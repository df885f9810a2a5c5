"""Numba's private hooks, which make compiling quicker and its cache sturdier. All are optional.

`jit` imports this only under a Numba that it has been checked with.
"""

import pickle
import zlib
from collections.abc import Callable
from contextlib import ContextDecorator, suppress
from copy import copy
from typing import Any

from numba.core import types
from numba.core.caching import IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Part(JITCodeLibrary):
    """Code that only ever runs as part of a kernel, which links in its own copy.

    Numba would optimise it and make machine code of it, and do so again within every caller.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        """One that does not try to write to machine code, since there is none."""
        codegen: Any = copy(self._codegen)
        codegen.set_env = lambda name, environment: None
        return codegen


class _PartCompiler(Compiler):
    def compile_extra(self, func: Callable) -> Any:
        self.state.library = _Part(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


class _CheckedCache(IndexDataCacheFile):
    """What cannot be read is compiled again, and what cannot be written is not kept.

    Numba writes the index before the code, so each entry also says what it was compiled from.
    """

    def _load_index(self) -> dict:
        with suppress(Exception):  # Unpickling damaged bytes can raise anything.
            return super()._load_index()
        return {}

    def load(self, key: Any) -> Any:
        with suppress(Exception):
            checksum, entry = super().load(key)
            if zlib.crc32(entry) == checksum:
                stamp, saved_key, code = pickle.loads(entry)
                return code if (stamp, saved_key) == (self._source_stamp, key) else None
        return None

    def save(self, key: Any, data: Any) -> None:
        entry = self._dump((self._source_stamp, key, data))
        with suppress(OSError):
            super().save(key, (zlib.crc32(entry), entry))


PART_OPTIONS = {
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": _PartCompiler,
}
"""For `njit`, on a function that Python never calls."""
KERNEL_OPTIONS = {"no_cfunc_wrapper": True}


def stamp_cache(dispatcher: Any, stamp: object) -> None:
    """Make a function's disk cache stale whenever `stamp` differs, and not only its own file."""
    index = dispatcher._cache._cache_file
    index.__class__ = _CheckedCache
    index._source_stamp = (index._source_stamp, stamp)


def widen_whole_numbers(dispatcher: Any) -> None:
    """Take arguments annotated `int` as int64: Numba would compile for each width and literal."""
    code, template = dispatcher.py_func.__code__, dispatcher.get_call_template
    notes = dispatcher.py_func.__annotations__
    is_int = [notes.get(name) is int for name in code.co_varnames[: code.co_argcount]]

    def widened(kind: Any, annotated: bool) -> Any:
        fits = isinstance(kind, types.Integer) and kind != types.uint64
        return types.int64 if annotated and fits else kind

    dispatcher.get_call_template = lambda kinds, named: template(
        tuple(map(widened, kinds, is_int)), named
    )


def around_compiling(dispatcher: Any, context: ContextDecorator) -> None:
    """Run in a context whenever a function is compiled, and not merely read from the cache."""
    dispatcher._compiler.compile = context(dispatcher._compiler.compile)
