"""The built-in networks by name."""

from collections.abc import Sequence

from golf_envs.agents.networks.base import Network
from golf_envs.agents.networks.mlp import Lstm, Mlp
from golf_envs.core.checks import one_of
from golf_envs.core.game import Game
from golf_envs.games.registry import find_game, plugin_of


def default_network(game: str) -> str:
    return next((name for name, _ in find_game(game)[0].networks()), "mlp")


def make_network(name: str, game: Game, hidden: Sequence[int]) -> Network:
    choices: dict[str, type[Network]] = {"mlp": Mlp, "lstm": Lstm}
    if name not in choices:
        choices = dict(plugin_of(game).networks()) | choices
    return choices[one_of(f"{game.name} network", name, choices)](game, hidden)
