"""Every use of Numba beyond its public API. pyproject.toml bounds its version for their sake."""

from collections.abc import Callable
from typing import Any

from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global

__all__ = ["cgutils", "declare_signature", "lean_options", "stamp_cache"]


def lean_options(allocates: bool, called_from_python: bool) -> dict[str, Any]:
    """Options for `njit` that leave out reference counting and wrappers where none is needed."""
    return {
        "_nrt": allocates,
        "no_cpython_wrapper": not called_from_python,
        "no_cfunc_wrapper": True,
    }


def stamp_cache(dispatcher: Any, stamp: object) -> None:
    """Make a function's disk cache stale whenever `stamp` differs, and not only its own file."""
    index = dispatcher._cache._cache_file
    index._source_stamp = (index._source_stamp, stamp)


def declare_signature(function: Callable, signature: Any) -> None:
    """Let compiled code call a Python function, for which `lower_builtin` gives the code."""
    infer_global(function)(type(function.__name__, (ConcreteTemplate,), {"cases": [signature]}))
