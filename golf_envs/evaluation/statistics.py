"""95% intervals, from running sums, so that memory does not grow with the number of deals."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import hypot, sqrt
from typing import Any

import numpy as np
import scipy  # It loads `stats` on first use, which spares `solve` a second on one deal.

from golf_envs.evaluation.results import Estimate, Sampled

CONFIDENCE = 0.95
_TAIL = (1 - CONFIDENCE) / 2


@dataclass
class Tally:
    """Independent values, one a deal."""

    count: int = 0
    total: float = 0.0
    squares: float = 0.0

    def add(self, values: np.ndarray) -> "Tally":
        self.count += len(values)
        self.total += float(values.sum())
        self.squares += float(np.square(values, dtype=float).sum())
        return self

    @property
    def mean(self) -> float:
        return self.total / self.count

    @property
    def _spread(self) -> float:
        return max(self.squares / self.count - self.mean**2, 0.0)

    def margin(self) -> float:
        """Half of Student's t interval."""
        freedom = self.count - 1
        return float(scipy.stats.t.isf(_TAIL, freedom)) * sqrt(self._spread / freedom)

    def estimate(self) -> Sampled:
        ends = (self.mean - self.margin(), self.mean + self.margin()) if self.count > 1 else None
        return Sampled(mean=self.mean, ci95=ends, episodes=self.count)

    def rate(self) -> Estimate:
        """For values from 0 to 1: the Clopper-Pearson interval, which holds for rare wins too.

        A deal played from several seats gives a fraction. Following Korn and Graubard, the deals
        then count as the number of coin tosses whose mean would vary as much.
        """
        rate, spread = self.mean, self._spread
        tosses = self.count * rate * (1 - rate) / spread if spread > 1e-12 else self.count
        wins, losses = rate * tosses, (1 - rate) * tosses
        low = scipy.stats.beta.ppf(_TAIL, wins, losses + 1) if wins > 0 else 0.0
        high = scipy.stats.beta.isf(_TAIL, wins + 1, losses) if losses > 0 else 1.0
        return Estimate(mean=rate, ci95=(low, high))


@dataclass
class Scorecard:
    """An agent's running totals."""

    values: Tally = field(default_factory=Tally)
    wins: Tally = field(default_factory=Tally)
    forfeits: int = 0

    def figures(self, seed_means: Sequence[float] = (), seed_wins: Sequence[float] = ()) -> Any:
        """The fields of an `AgentResult`, but for its name."""
        mean = across_seeds(self.values.estimate(), seed_means)
        wins = across_seeds(self.wins.rate(), seed_wins, limits=(0, 1))
        return dict(mean, win_rate=wins.mean, win_ci95=wins.ci95, forfeits=self.forfeits)


def across_seeds(
    estimate: Estimate, *groups: Sequence[float], limits: tuple[float, float] = (-np.inf, np.inf)
) -> Estimate:
    """Widen an interval over deals by the variation between training seeds.

    Each group holds one method's mean for each seed. The margins add in squares, each with its own
    t quantile (Banerjee's interval), which errs on the wide side when seeds are few.
    """
    margins = [Tally().add(np.array(means)).margin() for means in groups if len(means) > 1]
    if estimate.ci95 is None or not margins:
        return estimate
    below, above = (hypot(end - estimate.mean, *margins) for end in estimate.ci95)
    low, high = np.clip([estimate.mean - below, estimate.mean + above], *limits)
    return estimate.model_copy(update={"ci95": (float(low), float(high))})
