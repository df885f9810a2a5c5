"""95% intervals, from running sums, so that memory does not grow with the number of deals."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, sqrt

import numpy as np
from scipy import stats

from golf_envs.evaluation.results import Estimate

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
        return float(stats.t.isf(_TAIL, freedom)) * sqrt(self._spread / freedom)

    def estimate(self) -> Estimate:
        if self.count < 2:
            return Estimate(mean=self.mean, ci95=None)
        margin = self.margin()
        return Estimate(mean=self.mean, ci95=(self.mean - margin, self.mean + margin))

    def rate(self) -> Estimate:
        """For values from 0 to 1: the Clopper-Pearson interval, which holds for rare wins too.

        A deal played from several seats gives a fraction. Following Korn and Graubard, the deals
        then count as the number of coin tosses whose mean would vary as much.
        """
        rate, spread = self.mean, self._spread
        tosses = self.count * rate * (1 - rate) / spread if spread > 1e-12 else self.count
        wins, losses = rate * tosses, (1 - rate) * tosses
        low = stats.beta.ppf(_TAIL, wins, losses + 1) if wins > 0 else 0.0
        high = stats.beta.isf(_TAIL, wins + 1, losses) if losses > 0 else 1.0
        return Estimate(mean=rate, ci95=(low, high))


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
    return Estimate(mean=estimate.mean, ci95=(low, high))
