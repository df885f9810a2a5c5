"""Building a game or a learner from env options. Each game's code loads only when it is used."""

import inspect
from typing import Any

from golf_envs.core.checks import known_options, one_of
from golf_envs.core.game import Game
from golf_envs.core.importing import load_object
from golf_envs.envs.engine import SingleAgentEngine

GAMES = {
    "golf": "golf_envs.solitaire.game:Golf",
    "golf_match": "golf_envs.solitaire.game:GolfMatch",
    "kargo": "golf_envs.kargo.game:Kargo",
}


def make_game(name: str, /, **options: Any) -> Game:
    """`make_game(name, **game.options)` builds a game again."""
    return _build(name, options)


def env_game(name: str, options: dict[str, Any], *own: str) -> Game:
    """`make_game` for an env, whose own options a misspelt one may have meant."""
    return _build(name, options, *own, "on_illegal", "render_mode", "render_hidden")


def _build(name: str, options: dict[str, Any], *others: str) -> Game:
    builder = load_object(GAMES[one_of("game", name, GAMES)])
    accepted = inspect.signature(builder).parameters
    unknown = [option for option in options if option not in accepted]
    known_options(name, unknown, [*accepted, *(other for other in others if other not in options)])
    return builder(**options)


def golf_learner(**options: Any) -> SingleAgentEngine:
    from golf_envs.envs.golf_engine import GolfEngine

    return GolfEngine(env_game("golf", options))


def kargo_learner(
    opponents: Any = "heuristic", seat: int | None = None, **options: Any
) -> SingleAgentEngine:
    from golf_envs.envs.kargo_engine import KargoEngine

    return KargoEngine(env_game("kargo", options, "opponents", "seat"), opponents, seat)
