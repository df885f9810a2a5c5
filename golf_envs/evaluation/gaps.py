"""Distances from best play.

Where stocks are shuffled afresh, best play's score less the optimum is luck whose mean is 0. An
agent shares much of that luck, so taking it out narrows the interval. A list's own stock orders may
have been chosen, so there the distance is from best play's score on them.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from golf_envs.evaluation.results import Estimate
from golf_envs.evaluation.settings import Setting
from golf_envs.evaluation.statistics import Tally, controlled
from golf_envs.games.registry import plugin_of

_CLEARLY = 1.5
"""Margins of a 95% interval: about three standard errors."""


class Gaps:
    def __init__(
        self, setting: Setting, optima: np.ndarray, best_scores: np.ndarray, fresh_luck: bool
    ) -> None:
        self._setting, self.fresh_luck, self._optima = setting, fresh_luck, optima
        self._sign = 1 if plugin_of(setting.game).lower_is_better else -1
        self._reference = optima if fresh_luck else best_scores
        self._luck = self._sign * (best_scores - self._reference)
        self.mean_optimum = self.tally().add(optima).mean
        self.best_play = None if fresh_luck else self.tally().add(best_scores).mean

    def tally(self) -> Tally:
        return Tally(self._setting.span, self._setting.deals)

    def by_deal(self, scores: Tally, others: Tally | None = None) -> Tally:
        """The gap on each deal, or that less another agent's, from scores in a `tally`."""
        reference = others or self.tally().add(self._reference[: scores.count])
        excess = self.tally().add(self._sign * (scores.by_deal() - reference.by_deal()))
        luck = self.tally().add(self._luck[: scores.count])
        return controlled(excess, luck, usual_slope=0.0 if others else 1.0)

    def mix(self, parts: Sequence[tuple[float, Tally]]) -> Tally:
        """A weighted sum of agents' gaps on each deal."""
        best = self.tally().add(self._reference).by_deal()
        excess = self._sign * sum(weight * (scores.by_deal() - best) for weight, scores in parts)
        return controlled(self.tally().add(np.asarray(excess)), self.tally().add(self._luck), 0.0)

    def columns(self, episodes: np.ndarray, scores: np.ndarray) -> dict[str, np.ndarray]:
        """Each episode's optimum and gap. Its luck is left in."""
        places = np.where(episodes < len(self._optima), episodes, episodes % self._setting.deals)
        gaps = self._sign * (scores - self._reference[places])
        return {"optimum": self._optima[places], "gap": gaps}

    def doubts(self, agent: str, gap: Estimate) -> Iterator[str]:
        if gap.ci95 and gap.mean + _CLEARLY * (gap.ci95[1] - gap.mean) < -1e-9:
            yield (
                f"{agent} has a gap clearly below zero, which is not possible for a fair "
                "player: it has learnt these stock orders, or can see them"
                + ("." if self.fresh_luck else ", or the list was chosen in its favour.")
            )


def gaps_of(setting: Setting) -> Gaps | None:
    oracle = plugin_of(setting.game).oracle()
    known = oracle and oracle.best_play(setting.game, setting.env_seed, setting.episodes)
    return Gaps(setting, *known) if known else None
