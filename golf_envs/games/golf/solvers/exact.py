"""Best play with the stock hidden: every tableau with every set of unseen cards.

The one figure found for each pair is the value of stopping there: of drawing, or with no stock
left of ending the hole. A position's value is the best such figure among its runs of plays.
A whole deal has too many to keep, so a table keeps those that will be asked for first.
"""

import numpy as np

from golf_envs.games.golf.solvers.goal import Goal
from golf_envs.games.golf.solvers.lanes import ROW_BYTES, zero_rows
from golf_envs.games.golf.solvers.position import Position
from golf_envs.games.golf.solvers.reach import WORD_BITS, reach_of
from golf_envs.games.golf.solvers.scratch import scratch_rows
from golf_envs.games.golf.solvers.stocks import locate, stocks_of
from golf_envs.games.golf.solvers.sweep import Kept, count_marks, lay_out_strips, sweep
from golf_envs.games.golf.solvers.tableaux import number_of, tableaux_of

MEMORY_LIMIT_GB = 4.0

_KEPT_ROWS = 2**25 // ROW_BYTES  # A table up to this size is kept whole.
_OVERHEAD_BYTES = 300e6  # Python, Numba and the small arrays.


class TooLarge(ValueError):
    """Solving the position would pass the memory limit."""


class ExactTable:
    """The solution of a position, good for the positions that play can lead to from it.

    It keeps the pairs of tableau number and place in `wanted`, or else the largest stocks.
    """

    def __init__(
        self,
        root: Position,
        goal: Goal,
        memory_gb: float = MEMORY_LIMIT_GB,
        wanted: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> None:
        tableaux = tableaux_of(root, goal.rules)
        self._strides, self._stocks = tableaux.strides.tolist(), stocks_of(root, goal.rules)
        reach = reach_of(tableaux, self._stocks, root.top, winnable=goal.objective == "win")
        strips = lay_out_strips(tableaux, self._stocks, reach)
        self._first_kept = 0
        if wanted is not None:
            marks, (words, bits) = np.zeros_like(reach.live), np.divmod(wanted[1], WORD_BITS)
            np.bitwise_or.at(marks, (wanted[0], words), 1 << bits.astype(np.uint64))
        elif strips.sizes.sum() > _KEPT_ROWS:
            self._first_kept = _first_that_fits(reach.live, len(self._stocks.order))
            marks = reach.live & _places_from(self._first_kept, reach.live.shape[1])
        else:
            marks = reach.live
        counts = count_marks(marks)
        rows = strips.rows + int(counts.sum())
        needed_gb = (rows * ROW_BYTES + 2 * marks.nbytes + _OVERHEAD_BYTES) / 1e9
        if needed_gb > memory_gb:
            raise TooLarge(
                f"solving this position exactly needs {needed_gb:.2f} GB, and the limit is "
                f"{memory_gb:g} GB; raise memory_gb (--memory-gb), or use the planner"
            )
        self._kept = Kept(marks, counts.cumsum() - counts, zero_rows(int(counts.sum())))
        with scratch_rows(strips.rows) as scratch:
            sweep(tableaux, self._stocks, goal, reach.live, strips, scratch, self._kept)

    @property
    def gigabytes(self) -> float:
        return sum(array.nbytes for array in self._kept) / 1e9

    def keeps(self, position: Position) -> bool:
        """Whether the position's stock is among the largest, which the table has kept."""
        return locate(position.unseen, self._stocks)[0] >= self._first_kept

    def stopping(self, position: Position) -> int:
        """The value of drawing, or of ending the hole, in a position that the table keeps."""
        place, lane = locate(position.unseen, self._stocks)
        number = number_of(position, self._strides)
        marks = int.from_bytes(self._kept.marks[number].astype("<u8").tobytes(), "little")
        if not marks >> place & 1:
            return 0  # It cannot be won.
        row = self._kept.starts[number] + (marks % (1 << place)).bit_count()
        return int(self._kept.rows[row, lane])

    def stopping_at(self, numbers: np.ndarray, places: np.ndarray, lanes: np.ndarray) -> np.ndarray:
        """`stopping` for all the pairs that were wanted, which are the table's rows in order."""
        rows = np.unique(numbers * len(self._stocks.order) + places, return_inverse=True)[1]
        return self._kept.rows[rows, lanes]


def _places_from(first: int, words: int) -> np.ndarray:
    bits = -1 << first
    return np.array([bits >> word * WORD_BITS & 2**WORD_BITS - 1 for word in range(words)], "u8")


def _first_that_fits(live: np.ndarray, blocks: int) -> int:
    """The first place from which the live rows are few enough to keep, judged by a sample."""
    step = len(live) // 2000 | 1
    sample = np.unpackbits(live[::step].astype("<u8").view(np.uint8), axis=1, bitorder="little")
    from_the_end = step * sample.sum(axis=0)[blocks - 1 :: -1].cumsum()
    return blocks - max(1, int(np.searchsorted(from_the_end, _KEPT_ROWS)))
