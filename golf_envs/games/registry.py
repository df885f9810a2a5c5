"""Finding a game's description by name, env id or instance, and building the game."""

import inspect
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from golf_envs.core.checks import known_options, shown, suggest
from golf_envs.core.importing import load_object
from golf_envs.games.description import GameDescription
from golf_envs.games.golf import GOLF
from golf_envs.games.golf_match import GOLF_MATCH
from golf_envs.games.kargo import KARGO

if TYPE_CHECKING:  # It imports Numba.
    from golf_envs.core.chance import Chance
    from golf_envs.core.game import Game

GAMES: dict[str, GameDescription] = {}
DEFAULT_GAME = GOLF.name
_OPTIONS_BY_NAME: dict[str, tuple[GameDescription, Mapping[str, Any]]] = {}
_PLAIN_ENVS = {
    "single": "golf_envs.envs.single:SingleEnv",
    "vector": "golf_envs.envs.vector:VectorEnv",
    "aec": "golf_envs.envs.aec:TurnBasedEnv",
}
_PARALLEL_ENV = "golf_envs.envs.parallel:ParallelTable"


def register(description: GameDescription) -> None:
    """Make a game known by its name and env ids, here and to Gymnasium and PettingZoo."""
    GAMES[description.name] = description
    ids = {description.name: {}, **description.gymnasium_ids, **description.pettingzoo_ids}
    _OPTIONS_BY_NAME.update({name: (description, options) for name, options in ids.items()})
    classes = description.env_classes or _PLAIN_ENVS
    named = {} if description.env_classes else {"game": description.name}
    for env_id, options in description.gymnasium_ids.items():
        # The envs check call order and arguments themselves, so wrappers would only cost time.
        gymnasium.register(
            env_id,
            entry_point=classes["single"],
            vector_entry_point=classes["vector"],
            order_enforce=False,
            disable_env_checker=True,
            kwargs={**named, **options},
        )
    for env_id, options in description.pettingzoo_ids.items():
        pettingzoo.register("aec", env_id, classes["aec"], kwargs={**named, **options})
        table = {"game": description.name, **options}
        pettingzoo.register("parallel", env_id, _PARALLEL_ENV, kwargs=table)


def game_names() -> list[str]:
    return list(_OPTIONS_BY_NAME)


def game_name(text: Any) -> str | None:
    """The game's name or env id that the text spells, in any letter case, if there is one."""
    names = {_plain(name): name for name in _OPTIONS_BY_NAME}
    return names.get(_plain(text)) if isinstance(text, str) else None


def _plain(name: str) -> str:
    return name.strip().lower().removeprefix("golf_envs:").replace("-", "_")


def checked_game_name(text: Any) -> str:
    if not isinstance(text, str):
        raise TypeError(f"game must be one of {', '.join(game_names())}, not {shown(text)}")
    if (name := game_name(text)) is None:
        raise ValueError(f"unknown game {shown(text)}; {suggest(text, game_names())}")
    return name


def find_game(name: str) -> tuple[GameDescription, dict[str, Any]]:
    """The game that a name or env id means, and the options that the id sets."""
    description, options = _OPTIONS_BY_NAME[checked_game_name(name)]
    return description, dict(options)


def describe(game: "Game") -> GameDescription:
    family = (each for each in GAMES.values() if each.family == game.name)
    return next(each for each in family if isinstance(game, load_object(each.game_class)))


def chance_of(game: "Game") -> "Chance":
    return load_object(describe(game).chance)(game)


def make_game(name: str, /, **options: Any) -> "Game":
    """`make_game(describe(game).name, **game.options)` builds a game again."""
    return build_game(name, options)


def build_game(name: str, options: Mapping[str, Any], others: Collection[str] = ()) -> "Game":
    """`others` are the caller's own options, which a misspelt one may have meant."""
    description, preset = find_game(name)
    game_class = load_object(description.game_class)
    accepted = inspect.signature(game_class).parameters
    unknown = [option for option in options if option not in accepted]
    known_options(name, unknown, [*accepted, *(other for other in others if other not in options)])
    return game_class(**preset | dict(options))


def with_options(game: "Game", options: Mapping[str, Any]) -> "Game":
    """The game with some options changed, or itself if it has them already."""
    chosen = game.form._asdict() | game.options
    if all(chosen.get(name) == value for name, value in options.items()):
        return game
    return make_game(describe(game).name, **game.options | dict(options))


for _description in (GOLF, GOLF_MATCH, KARGO):
    register(_description)
