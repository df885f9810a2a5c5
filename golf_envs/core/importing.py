"""Importing code that the user names."""

import importlib
import importlib.util
import re
import sys
from pathlib import Path
from typing import Any

_REFERENCE = re.compile(r"(?P<module>.+\.py|[\w.]{2,}):(?P<name>[A-Za-z_]\w*)")


def names_code(reference: str) -> bool:
    return _REFERENCE.fullmatch(reference) is not None


def code_file(reference: str) -> Path | None:
    """The file of `my_file.py:name`."""
    found = _REFERENCE.fullmatch(reference)
    return Path(found["module"]) if found and found["module"].endswith(".py") else None


def load_object(reference: str) -> Any:
    """The object that `my_file.py:name` or `package.module:name` refers to."""
    found = _REFERENCE.fullmatch(reference)
    if not found:
        raise ValueError(f"{reference!r} should read my_file.py:name or package.module:name")
    source, name = found["module"], found["name"]
    try:
        module = _import_file(Path(source)) if source.endswith(".py") else _import(source)
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot import {source}: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        raise ValueError(f"{source} has nothing called {name!r}")
    return getattr(module, name)


def source_files(*definitions: Any) -> tuple[Path, ...]:
    """The files of the modules that define these functions, classes or objects."""
    modules = (sys.modules.get(getattr(each, "__module__", "")) for each in definitions)
    return tuple(Path(file) for module in modules if (file := getattr(module, "__file__", None)))


def _import(module: str) -> Any:
    # As under `python -m`, users can name modules in the working folder.
    if not module.startswith("golf_envs.") and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    return importlib.import_module(module)


def _import_file(path: Path) -> Any:
    name = "golf_envs_user_" + re.sub(r"\W", "_", str(path.resolve()))
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if str(path.resolve().parent) not in sys.path:  # So that it can import its neighbours.
        sys.path.append(str(path.resolve().parent))
    spec.loader.exec_module(module)
    return module
