"""Bradley-Terry ratings on the Elo scale, with intervals from resampling the deals."""

from collections.abc import Mapping

import choix
import numpy as np
from scipy import stats

from golf_envs.evaluation.results import Estimate
from golf_envs.evaluation.statistics import CONFIDENCE

MEAN_RATING = 1500
RESAMPLES = 1000

_ELO = 400 / np.log(10)
_VALUES_AT_ONCE = 4_000_000


def ratings(points: Mapping[tuple[int, int], np.ndarray], agents: int) -> list[Estimate]:
    """`points[a, b]` has the share of each deal, from 0 to 1, in which a finished ahead of b.

    All pairs play the same deals, so a resampled deal brings every pair's result with it.
    """
    ahead, behind = np.array(list(points)).T
    table = np.array(list(points.values()))
    deals = table.shape[1]

    def fit(chosen: np.ndarray) -> np.ndarray:
        # One drawn game for each pair keeps an unbeaten agent's rating finite.
        wins = 0.5 * (1 - np.eye(agents))
        totals = table @ np.bincount(chosen, minlength=deals)
        wins[ahead, behind] += totals
        wins[behind, ahead] += deals - totals
        strengths = choix.ilsr_pairwise_dense(wins, max_iter=10_000)
        return MEAN_RATING + _ELO * (strengths - strengths.mean())

    fitted = fit(np.arange(deals))
    if deals < 2:
        return [Estimate(mean=rating, ci95=None) for rating in fitted]
    interval = stats.bootstrap(
        (np.arange(deals),),
        fit,
        n_resamples=RESAMPLES,
        batch=max(1, _VALUES_AT_ONCE // deals),
        vectorized=False,
        confidence_level=CONFIDENCE,
        method="percentile",
        rng=0,
    ).confidence_interval
    return [
        Estimate(mean=rating, ci95=(low, high))
        for rating, low, high in zip(fitted, interval.low, interval.high, strict=True)
    ]
