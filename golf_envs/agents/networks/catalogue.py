"""The built-in networks by name. Each one's code loads only when it is used."""

from collections.abc import Sequence

from golf_envs.agents.networks.base import Network
from golf_envs.core.checks import one_of
from golf_envs.core.game import Game
from golf_envs.core.importing import load_object
from golf_envs.games.registry import GAMES, find_game

_OF_ANY_GAME = {
    "mlp": "golf_envs.agents.networks.mlp:Mlp",
    "lstm": "golf_envs.agents.networks.mlp:Lstm",
}


def networks_of(family: str) -> dict[str, str]:
    return {**GAMES[family].networks, **_OF_ANY_GAME}


def default_network(game: str) -> str:
    return next(iter(networks_of(find_game(game)[0].family)))


def make_network(name: str, game: Game, hidden: Sequence[int]) -> Network:
    choices = networks_of(game.name)
    return load_object(choices[one_of(f"{game.name} network", name, choices)])(game, hidden)
