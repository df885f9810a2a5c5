"""The geometry of the HTML report's charts. The template draws it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

import numpy as np

MOST_BARS = 60


@dataclass(frozen=True)
class Axis:
    """Maps values to pixels, over a range widened to round numbers."""

    ticks: list[float]
    start: float
    end: float

    @classmethod
    def over(cls, values: Iterable[float], start: float, end: float, marks: int = 5) -> "Axis":
        given = list(values)
        low, high = min(given), max(given)
        if high - low < 1e-9:
            low, high = low - 1, high + 1
        rough = (high - low) / marks
        power = 10.0 ** floor(log10(rough))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough * 0.75)
        return cls([n * step for n in range(floor(low / step), ceil(high / step) + 1)], start, end)

    def __call__(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        return round(self.start + (value - low) / (high - low) * (self.end - self.start), 1)


def tick_label(value: float) -> str:
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:g}{letter}"
    return f"{value:zg}"


def histograms(
    distributions: Sequence[Sequence[tuple[float, int]]],
) -> tuple[float, list[list[tuple[float, float]]]]:
    """The bars' width, and for each distribution its bars' centres and shares.

    The width is a multiple of the gap between values, so that no bar holds more of them.
    """
    values = np.unique([value for counts in distributions for value, _ in counts])
    gaps = np.diff(values)
    gap = float(gaps.min()) if len(gaps) else 1.0
    merged = ceil(((values[-1] - values[0]) / gap + 1) / MOST_BARS)
    width, bars = gap * merged, []
    for counts in distributions:
        own, games = np.array(counts).T
        places = np.round((own - values[0]) / gap).astype(np.int64) // merged
        shares = np.bincount(places, games) / games.sum()
        centres = values[0] + (merged - 1) * gap / 2 + width * np.arange(len(shares))
        bars.append([(float(centres[n]), float(shares[n])) for n in shares.nonzero()[0]])
    return width, bars
