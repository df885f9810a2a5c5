"""An SB3 zip of a built-in network names its classes by the modules that they once had."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

_MOVED = {
    "golf_envs.solitaire": "golf_envs.games.golf.rules",
    "golf_envs.kargo": "golf_envs.games.kargo.rules",
    "golf_envs.agents.golf": "golf_envs.games.golf.agents",
    "golf_envs.agents.kargo": "golf_envs.games.kargo.agents",
}


class _Moved(MetaPathFinder, Loader):
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        for old, new in _MOVED.items():
            if f"{name}.".startswith(f"{old}."):
                return ModuleSpec(name, self, origin=name.replace(old, new, 1))
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        sys.modules[module.__name__] = import_module(module.__spec__.origin)


sys.meta_path.insert(0, _Moved())
