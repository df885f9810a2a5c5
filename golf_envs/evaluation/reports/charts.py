"""The geometry of the HTML report's charts. The template draws it."""

from collections.abc import Iterable, Sequence
from math import ceil, floor, log10

import numpy as np

MOST_BARS = 60
# Paul Tol's bright scheme, which colour-blind readers can tell apart, and one orange.
COLOURS = ("#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377", "#ee7733", "#999999")


class Axis:
    """Maps the range of some values, with a little room at each end, to pixels."""

    def __init__(self, values: Iterable[float], start: float, end: float, marks: int = 6) -> None:
        given = list(values)
        low, high = min(given), max(given)
        room = (high - low) / 25 if high - low > 1e-9 else 1.0
        self.low, self.high = low - room * (low != 0), high + room
        self.start, self.end = start, end
        rough = (self.high - self.low) / marks
        power = 10.0 ** floor(log10(rough))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough * 0.75)
        self.ticks = [n * step for n in range(ceil(self.low / step), floor(self.high / step) + 1)]

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)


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
