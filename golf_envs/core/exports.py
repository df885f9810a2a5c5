"""A package's public names, listed once and imported on first use."""

import ast
import inspect
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from golf_envs.core.checks import require_extra


def lazy_exports(package: str, extra: str = "") -> tuple[list[str], Callable[[str], Any]]:
    """The package's `__all__` and `__getattr__`.

    It exports what it shows to type checkers, in lines that read `from module import name as name`.
    """
    homes = {
        alias.name: str(node.module)
        for node in ast.walk(ast.parse(inspect.getsource(sys.modules[package])))
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
        if alias.asname == alias.name
    }

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        if extra:
            require_extra(extra)
        return getattr(import_module(homes[name]), name)

    return sorted(homes), load
