"""Measuring the learner on fixed deals."""

from collections.abc import Sequence
from typing import Any

from golf_envs.agents.base import Agent
from golf_envs.agents.loading import make_agent
from golf_envs.core.game import Game
from golf_envs.core.streams import derive_seed
from golf_envs.evaluation.matches.playing import one_a_side, play_rotations
from golf_envs.games.registry import make_game, plugin_of
from golf_envs.training.config import GIVEN_IN_PYTHON, Config

VALIDATION_SEED = derive_seed("validation")


def lower_is_better(game: Game) -> bool:
    """Validation gives the game's metric, or the win rate where wins are what is paid."""
    return plugin_of(game).lower_is_better and game.options.get("reward") != "win"


class Validation:
    def __init__(self, config: Config, opponents: Sequence[Any] = ()) -> None:
        """`opponents` has the agent that was given in Python, if the config asks for that."""
        self._episodes, named = config.evaluation.episodes, config.evaluation.opponent
        self._game = make_game(config.game, **config.env | config.evaluation.env)
        opponents = opponents if named == GIVEN_IN_PYTHON else [named] if named else []
        self._opponents = [make_agent(each, self._game) for each in opponents]
        self._lower_is_better = lower_is_better(self._game)
        self._plays_to_win = plugin_of(self._game).lower_is_better and not self._lower_is_better
        self._listed = set(self._game.options.get("deals", ()))
        met = set(make_game(config.game, **config.env).options.get("deals", ()))
        self.trained_on = sum(deal in met or deal in config.labelled_deals for deal in self._listed)
        """How many of its deals the run also learns from."""
        oracle = plugin_of(self._game).oracle() if self._lower_is_better else None
        known = oracle and oracle.best_play(self._game, VALIDATION_SEED, self._episodes)
        self._best_play = float(known.scores.mean()) if known else None

    def play(self, agent: Agent) -> dict[str, float]:
        game = self._game
        lineup = [agent, *one_a_side(game, self._opponents)]
        played = play_rotations(game, lineup, VALIDATION_SEED, range(self._episodes))
        # A forfeit pays the other side in full, which would pass for the best play yet.
        for fault in played.faults:
            if fault.agent != agent.name or fault.action is None:
                raise ValueError(f"validation cannot go on, since {fault}")
        own = played.results[..., 0]
        mean = float(own["won" if self._plays_to_win else "value"].mean())
        gap = {} if self._best_play is None else {"eval/gap": mean - self._best_play}
        return gap | {
            "eval/mean": mean,
            "eval/win_rate": float(own["won"].mean()),
            "eval/illegal_moves": int(own["forfeit"].sum()),
        }

    def is_no_worse(self, mean: float, best: float | None) -> bool:
        return best is None or (mean <= best if self._lower_is_better else mean >= best)

    def in_words(self, mean: float | None) -> str:
        measure = "cards left" if self._lower_is_better else "mean reward"
        measure = "win rate" if self._plays_to_win else measure
        deals = f"{self._episodes:,} validation deals"
        if self._listed:
            in_order = plugin_of(self._game).listed_deal_options.items()
            deals += " drawn at random" * (not in_order <= self._game.options.items())
            deals += f" from a list of {len(self._listed):,}"
        if self.trained_on:
            deals += f", of which it trained on {self.trained_on:,}"
        against = "".join(f" against {agent.name}" for agent in self._opponents)
        return f"{mean:.3f} {measure}{against} on {deals}"
