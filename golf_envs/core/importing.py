"""Importing code that the user names."""

import builtins
import importlib
import importlib.util
import re
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

_REFERENCE = re.compile(r"(?P<module>.+\.py|[\w.]{2,}):(?P<name>[A-Za-z_]\w*)")
_INSTALLED = tuple(map(sysconfig.get_path, ("stdlib", "platstdlib", "purelib", "platlib")))
_NEIGHBOURS: dict[Path, dict[str, Any]] = defaultdict(dict)
"""By folder and name, since two agents may each have a `helper.py`."""
_EDITED_AT: dict[Any, int] = {}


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
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    folder = path.resolve().parent
    if str(folder) not in sys.path:  # Pickles find its neighbours there.
        sys.path.append(str(folder))
    names = {file.stem for file in folder.glob("*.py")}
    names |= {file.parent.name for file in folder.glob("*/*.py")}
    names -= {"golf_envs", "__main__"}

    def import_later(name: str, *arguments: Any, **keywords: Any) -> Any:
        top = name.partition(".")[0]
        in_doubt = top in names and not _is_in(folder, top, sys.modules.get(top))
        with _beside(folder, names) if in_doubt else nullcontext():
            return builtins.__import__(name, *arguments, **keywords)

    _forget_if_edited(_NEIGHBOURS[folder])
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": import_later}
    with _beside(folder, names):  # Compiled afresh: cached bytecode can miss a quick edit.
        exec(compile(path.read_bytes(), path.resolve(), "exec"), vars(module))
    return module


@contextmanager
def _beside(folder: Path, names: set[str]) -> Iterator[None]:
    """These names mean the folder's modules, and afterwards what they meant before."""

    def loaded(own: bool) -> dict[str, Any]:
        return {
            name: module
            for name, module in sys.modules.copy().items()
            if (top := name.partition(".")[0]) in names
            and not _place(module).startswith(_INSTALLED)
            and _place(module)
            and _is_in(folder, top, module) == own
        }

    others = {name: sys.modules.pop(name) for name in loaded(own=False)}
    sys.modules.update(_NEIGHBOURS[folder] | loaded(own=True))
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        _NEIGHBOURS[folder] = loaded(own=True)
        for module in _NEIGHBOURS[folder].values():
            _EDITED_AT.setdefault(module, _edited_at(module))
        sys.modules.update(others)


def _place(module: Any) -> str:
    return getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), "")


def _is_in(folder: Path, top: str, module: Any) -> bool:
    return Path(_place(module)).absolute().with_suffix("").is_relative_to(folder / top)


def _edited_at(module: Any) -> int:
    file = Path(_place(module))
    return file.stat().st_mtime_ns if file.is_file() else 0


def _forget_if_edited(neighbours: dict[str, Any]) -> None:
    """All of them, since they hold parts of each other."""
    edited = [each for each in neighbours.values() if _EDITED_AT[each] != _edited_at(each)]
    for module in edited:
        del _EDITED_AT[module]
        if cached := getattr(module, "__cached__", None):
            Path(cached).unlink(missing_ok=True)
    while edited and neighbours:
        name, module = neighbours.popitem()
        if sys.modules.get(name) is module:
            del sys.modules[name]
        importlib.invalidate_caches()
