"""Gymnasium and PettingZoo environments for Golf solitaire and Kargo.

Importing the package registers the envs. Everything else loads on first use, so that the import
costs neither Numba nor torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from golf_envs.games import registry as _registry  # noqa: F401 - it registers the envs.

if TYPE_CHECKING:
    from golf_envs.agents.base import Agent
    from golf_envs.agents.loading import make_agent
    from golf_envs.envs.aec import GolfMatchAEC, KargoAEC
    from golf_envs.envs.simulator import Simulator, States
    from golf_envs.envs.wrappers import MaskInObservation
    from golf_envs.evaluation.api import evaluate, tournament
    from golf_envs.evaluation.plots.api import plot
    from golf_envs.experiments.comparing import compare
    from golf_envs.experiments.experiment import Experiment
    from golf_envs.exploiting import exploitability
    from golf_envs.games.golf.analysis.labels import exact_labels
    from golf_envs.games.golf.solvers import optimal_values, solve

__version__ = "0.2.0"
__all__ = [
    "Agent",
    "Experiment",
    "GolfMatchAEC",
    "KargoAEC",
    "MaskInObservation",
    "Simulator",
    "States",
    "compare",
    "evaluate",
    "exact_labels",
    "exploitability",
    "make_agent",
    "optimal_values",
    "plot",
    "solve",
    "tournament",
]

_HOMES = {
    "Agent": "golf_envs.agents.base",
    "Experiment": "golf_envs.experiments.experiment",
    "GolfMatchAEC": "golf_envs.envs.aec",
    "KargoAEC": "golf_envs.envs.aec",
    "MaskInObservation": "golf_envs.envs.wrappers",
    "Simulator": "golf_envs.envs.simulator",
    "States": "golf_envs.envs.simulator",
    "compare": "golf_envs.experiments.comparing",
    "evaluate": "golf_envs.evaluation.api",
    "exact_labels": "golf_envs.games.golf.analysis.labels",
    "exploitability": "golf_envs.exploiting",
    "make_agent": "golf_envs.agents.loading",
    "optimal_values": "golf_envs.games.golf.solvers",
    "plot": "golf_envs.evaluation.plots.api",
    "solve": "golf_envs.games.golf.solvers",
    "tournament": "golf_envs.evaluation.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'golf_envs' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
