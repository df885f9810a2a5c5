"""The built-in networks by name. Each one's code loads only when it is used."""

from collections.abc import Sequence

from golf_envs.agents.networks.base import Network
from golf_envs.core.checks import one_of
from golf_envs.core.game import Game
from golf_envs.core.importing import load_object

_MLP = "golf_envs.agents.networks.mlp:Mlp"

NETWORKS = {
    "golf": {
        "runs": "golf_envs.agents.golf.runs_network:Runs",
        "forecast": "golf_envs.agents.golf.forecast_network:Forecast",
        "columns": "golf_envs.agents.golf.columns_network:Columns",
        "mlp": _MLP,
    },
    "kargo": {"routes": "golf_envs.agents.kargo.routes_network:Routes", "mlp": _MLP},
}


def default_network(game: str) -> str:
    return next(iter(NETWORKS[game]))


def make_network(name: str, game: Game, hidden: Sequence[int]) -> Network:
    choices = NETWORKS[game.name]
    return load_object(choices[one_of(f"{game.name} network", name, choices)])(game, hidden)
