"""Tasks and tracks. docs/benchmark.md is their definition, and neither changes once released."""

from functools import cache, cached_property
from typing import Any, Literal

import numpy as np

from golf_envs.agents.base import Agent
from golf_envs.core.checks import one_of
from golf_envs.evaluation.gaps import Gaps, gaps_of
from golf_envs.evaluation.matches.playing import play_rotations
from golf_envs.evaluation.settings import Setting, open_setting
from golf_envs.games.registry import GAMES, plugin_of, task_names

Track = Literal["plain", "features", "simulator", "open"]

BUDGETS: dict[Track, int | None] = {
    "plain": 2_000_000,
    "features": 2_000_000,
    "simulator": 20_000_000,
    "open": None,
}
"""Steps. Each track allows all that those before it do."""
SEEDS = 5

_CHOOSE_DEALS = ("deals", "deal_order", "shuffle_stock")


class Task:
    """A game, with a suite to validate on and another to test on."""

    def __init__(self, name: str, validation: str) -> None:
        self.name, self._validation = name, validation
        self.test = open_setting(name, {}, None, None)
        self.env_id = next(iter(GAMES[plugin_of(self.test.game).name].gymnasium_ids))
        self.options: dict[str, Any] = {
            key: value for key, value in self.test.game.options.items() if key not in _CHOOSE_DEALS
        }

    @cached_property
    def validation(self) -> Setting:
        return open_setting(self._validation, {}, None, None)


def is_within(narrower: Track, wider: Track) -> bool:
    return list(BUDGETS).index(narrower) <= list(BUDGETS).index(wider)


def known_gaps(suite: Setting) -> Gaps:
    gaps = gaps_of(suite)
    assert gaps, "a task's suites ship with their optima"
    return gaps


def checked_task_name(name: Any) -> str:
    return one_of("task", name, task_names())


@cache
def open_task(name: str) -> Task:
    return Task(name, task_names()[name])


def play_suite(suite: Setting, agent: Agent) -> np.ndarray:
    """A result for each episode. An illegal move forfeits, but an exception is a bug to hear of."""
    played = play_rotations(suite.game, [agent], suite.env_seed, range(suite.episodes))
    for fault in played.faults:
        if fault.action is None:
            raise ValueError(
                f"{fault}\nIt was shown observation={agent.game.form.observation!r}. If it needs "
                "another form, pass make_agent(agent, envs), with the envs that it trains on."
            )
    return played.results[:, 0, 0]
