"""Bradley-Terry ratings on the Elo scale, with intervals from reweighting the deals."""

from collections.abc import Mapping
from typing import NamedTuple

import choix
import numpy as np
from scipy.sparse.csgraph import shortest_path

from golf_envs.evaluation.statistics import CONFIDENCE

MEAN_RATING = 1500
RESAMPLES = 1000

_ELO = 400 / np.log(10)
_LEAST_PRIOR = 1e-4


class Rating(NamedTuple):
    mean: float
    ci95: tuple[float | None, float | None] | None


def ratings(points: Mapping[tuple[int, int], np.ndarray], agents: int) -> list[Rating]:
    """`points[a, b]` has the share of each deal, from 0 to 1, in which a finished ahead of b.

    All pairs play the same deals, so a deal's weight applies to every pair's result.
    """
    ahead, behind = np.array(list(points)).T
    table = np.array(list(points.values()), float)
    deals, others = table.shape[1], 1 - np.eye(agents)

    def wins_of(weights: np.ndarray) -> np.ndarray:
        wins = np.zeros((agents, agents))
        wins[ahead, behind] += table @ weights
        wins[behind, ahead] += (1 - table) @ weights
        return wins

    # One drawn game for each pair keeps an unbeaten agent's rating finite.
    wins = wins_of(np.ones(deals))
    fitted = _fit(wins + others / 2)
    if deals < 2:
        return [Rating(rating, None) for rating in fitted]

    # A Bayesian bootstrap. The drawn game is reweighted too, so a result never seen can occur.
    generator, samples = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        unseen = others * generator.gamma(0.5, size=others.shape).clip(_LEAST_PRIOR)
        samples.append(_fit(wins_of(generator.standard_exponential((deals,))) + unseen))
    lows, highs = np.quantile(samples, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=0)

    def shift(agent: int, sign: int) -> float:
        """As in Clopper and Pearson's interval, each end has the extra games go its own way."""
        lean = np.zeros_like(wins)
        lean[agent], lean[:, agent] = sign, -sign
        return _fit(wins + others * (1 + lean) / 2)[agent] - fitted[agent]

    # Nothing limits how far one agent is above another that never scored against it, even
    # through third agents.
    linked = np.isfinite(shortest_path(wins > 0))
    rated = []
    for agent in range(agents):
        low = lows[agent] + shift(agent, -1) if linked[agent].all() else None
        high = highs[agent] + shift(agent, 1) if linked[:, agent].all() else None
        rated.append(Rating(fitted[agent], (low, high)))
    return rated


def _fit(wins: np.ndarray) -> np.ndarray:
    strengths = choix.ilsr_pairwise_dense(wins, max_iter=10_000)
    return MEAN_RATING + _ELO * (strengths - strengths.mean())
