"""The positions that an agent meets in its own play of solo Golf."""

from typing import NamedTuple

import numpy as np

from golf_envs.agents.base import Agent
from golf_envs.core.game import take
from golf_envs.evaluation.matches.faults import Fault
from golf_envs.evaluation.matches.habits import watched_games
from golf_envs.evaluation.matches.playing import BATCH_SIZE
from golf_envs.games.golf.rules.game import Golf


class Visits(NamedTuple):
    """One row a move, in order of episode and then of play."""

    states: np.ndarray
    actions: np.ndarray  # An illegal one forfeits, and ends its episode.
    faults: list[Fault]


def visits_of(
    game: Golf, agent: Agent, seed: int, episodes: np.ndarray, batch_size: int = BATCH_SIZE
) -> Visits:
    seating = np.zeros((len(episodes), 1), int)
    (states, actions), played = watched_games(game, [agent], seating, seed, episodes, batch_size)
    order = states["episode"].argsort(kind="stable")
    return Visits(take(states, order), actions[order], played.faults)
