"""Reading Stable-Baselines3's files without running the code that their pickles may hold."""

import base64
import io
import json
import pickle
import sys
import zipfile
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from gymnasium import Space
from sb3_contrib.ars.policies import ARSPolicy
from stable_baselines3.common.running_mean_std import RunningMeanStd
from stable_baselines3.common.vec_env import VecNormalize

from golf_envs.agents.networks.base import Network
from golf_envs.agents.seated import in_form
from golf_envs.core.game import Form, Game

_NEEDED = ("policy_class", "policy_kwargs", "observation_space", "action_space")
_LAST_INPUTS = ("_last_obs", "_last_original_obs")

_DATA = {
    "collections": {"OrderedDict"},
    "numpy": {"dtype", "ndarray"},
    "numpy._core.multiarray": {"_reconstruct", "scalar"},
    "numpy._core.numeric": {"_frombuffer"},
}
_LIBRARIES = ("golf_envs", "gymnasium", "sb3_contrib", "stable_baselines3")
_TORCH_PARTS = ("torch.nn.modules.", "torch.optim.")
_KINDS = (torch.nn.Module, torch.optim.Optimizer, Space, np.ndarray, RunningMeanStd, Network, Form)


class _Inert:
    """Stands in for whatever else a pickle names. It takes anything, and does nothing."""

    origin = ""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state if isinstance(state, dict) else {})

    __setitem__ = append = extend = add = __call__


def _class(module: str, name: str) -> type:
    """A class of layer, space or the like: a library's, or one that the user has imported."""
    package = module.partition(".")[0]
    if package in _LIBRARIES and "__main__" not in module and module not in sys.modules:
        import_module(module)
    found = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    if isinstance(found, type) and (issubclass(found, _KINDS) or found is VecNormalize):
        home = found.__module__  # Others of torch's modules run source code that they are given.
        if not home.startswith("torch.") or home.startswith(_TORCH_PARTS):
            return found
    return type(name, (_Inert,), {"origin": f"{module}.{name}"})


def _class_by_value(kind: Any, name: str, bases: Any, body: dict[str, Any], *_: Any) -> type:
    """A script's classes are pickled whole. Only their names are used."""
    return _class(body.get("__module__", "__main__"), name)


class _Reader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        module = module.replace("numpy.core.", "numpy._core.")  # As NumPy 1 had it.
        if name in _DATA.get(module, ()):
            return super().find_class(module, name)
        if module.startswith("cloudpickle") and name == "_make_skeleton_class":
            return lambda *args: _class_by_value(*args)  # A new one, since a pickle can alter it.
        return _class(module, name)


class _InertFinder(pickle.Pickler):
    def persistent_id(self, value: Any) -> Any:
        kind = value if isinstance(value, type) else type(value)
        if issubclass(kind, _Inert):
            named = "a function" if kind.origin.startswith("cloudpickle") else kind.origin
            raise ValueError(
                f"it needs {named}, and no code is run from the file. If you trust it, open it "
                "with Stable-Baselines3's own load, in Python or in a .py file, and give us the "
                "result; for a class, it is enough to import or define that first"
            )
        if isinstance(value, Space):
            vars(value)["_np_random"] = None
        return "a class" if value is kind else None


def _whole(value: Any) -> Any:
    """The value, if nothing in it was left out."""
    _InertFinder(io.BytesIO()).dump(value)
    return value


def _decoded(entry: Any) -> Any:
    if isinstance(entry, dict) and ":serialized:" in entry:
        return _Reader(io.BytesIO(base64.b64decode(entry[":serialized:"]))).load()
    return entry


def read_model(path: Path, game: Game) -> SimpleNamespace:
    """Its `policy`, and its last inputs under the names that a model has for them.

    The rest stays unread, so a schedule from a library that is not installed does no harm.
    """
    if not path.is_file():
        raise ValueError(f"{path}: there is no such file")
    try:
        with zipfile.ZipFile(path) as archive:
            entries = json.loads(archive.read("data"))
            weights = torch.load(io.BytesIO(archive.read("policy.pth")), "cpu", weights_only=True)
        policy_class, arguments, *shapes = (_decoded(entries[name]) for name in _NEEDED)
        network = arguments.pop("network") if _is_built_in(arguments) else None
        _whole([policy_class, arguments, shapes])
        if network is not None:
            own = in_form(game, Form(*network.game.form))
            arguments["network"] = type(network)(own, network.hidden)
        rate = [] if issubclass(policy_class, ARSPolicy) else [lambda _: 0.0]
        with torch.random.fork_rng(devices=[]):
            policy = policy_class(*shapes, *rate, **arguments)
        policy.load_state_dict(weights)
        last = {name: _whole(_decoded(entries.get(name))) for name in _LAST_INPUTS}
    except Exception as error:  # Unpickling can raise anything.
        raise ValueError(
            f"{path}: cannot be opened as a Stable-Baselines3 model: "
            f"{type(error).__name__}: {error}"
        ) from error
    return SimpleNamespace(policy=policy, **last)


def _is_built_in(arguments: dict[str, Any]) -> bool:
    return isinstance(arguments.get("network"), Network)


def read_vec_normalize(path: Path) -> VecNormalize:
    try:
        wrapper = _Reader(io.BytesIO(path.read_bytes())).load()
        _whole([type(wrapper), vars(wrapper).get("obs_rms")])
    except Exception as error:
        raise ValueError(f"{path}: cannot be read as a VecNormalize: {error}") from error
    return wrapper
