"""Near-optimal values with the stock hidden, in a small part of the exact solver's time.

While the position is large, a plan treats the draws as independent, with the frequencies of the
unseen cards. The stock is then just a count, so one row of lanes holds a tableau's whole future.
A new plan is made after each draw. Small positions are solved exactly.
"""

from collections import Counter, OrderedDict
from collections.abc import Callable, Sequence

import numpy as np

from golf_envs.core.checks import whole_number
from golf_envs.core.jit import kernel
from golf_envs.games.golf.rules.state import COLUMNS
from golf_envs.games.golf.solvers.exact import ExactTable
from golf_envs.games.golf.solvers.fewest_draws import fewest_draws
from golf_envs.games.golf.solvers.goal import Goal
from golf_envs.games.golf.solvers.lanes import load, reciprocal, store, zero_rows
from golf_envs.games.golf.solvers.position import Position, value_runs
from golf_envs.games.golf.solvers.stocks import count_stocks
from golf_envs.games.golf.solvers.tableaux import (
    RANK_ROWS,
    Tableaux,
    best_play,
    count_tableaux,
    hand_on,
    number_of,
    offer,
    tableaux_of,
)

EXACT_BELOW = 30_000_000
_POSITIONS_KEPT = 50_000


class Plans:
    """Values positions, and remembers those in the same run of plays for many games at once.

    A position is exact if its tableaux times its sets of unseen cards are fewer than `exact_below`.
    """

    def __init__(self, goal: Goal, exact_below: int = EXACT_BELOW) -> None:
        self.goal = goal
        self.exact_below = whole_number("exact_below", exact_below, 0, 10**9)
        self._values: OrderedDict[Position, list[float]] = OrderedDict()

    def is_exact(self, position: Position) -> bool:
        return count_tableaux(position) * count_stocks(position) < self.exact_below

    def action_values(self, position: Position) -> np.ndarray:
        """In the objective's units, and NaN where illegal."""
        if position not in self._values:
            self.study([position])
        return self.goal.in_units(np.array(self._values[position]))

    def study(self, positions: Sequence[Position]) -> None:
        """Value positions that differ only in their top card, which lets them share a plan."""
        new = [position for position in positions if position not in self._values]
        if not new:
            return
        while len(self._values) > _POSITIONS_KEPT:
            self._values.popitem(last=False)
        exact = self.is_exact(new[0])
        shared = None if exact else plan(new[0], tuple(each.top for each in new), self.goal)
        for position in new:
            stopping = shared or ExactTable(position, self.goal).stopping
            runs = value_runs(position, self.goal.rules, stopping)
            # A run can cross into the exact range, where a fresh look would give other values.
            self._values |= {each: runs[each] for each in runs if self.is_exact(each) == exact}


def plan(root: Position, tops: tuple[int, ...], goal: Goal) -> Callable[[Position], int]:
    """The estimated value of stopping wherever plays alone can lead, from any of `tops`."""
    tableaux, stock_left = tableaux_of(root, goal.rules), len(root.unseen)
    copies = Counter(root.unseen)
    piles = [tops, *[tuple(copies)] * stock_left]
    draws, _ = fewest_draws(root, goal.rules, piles, until_clear=False)
    values = np.empty(len(draws), np.int32)
    _sweep(
        tableaux,
        draws,
        tableaux.neighbours[list(copies)],
        np.array(list(copies.values()), np.int64),
        reciprocal(max(stock_left, 1)),
        goal.final_values,
        zero_rows(tableaux.slots),
        zero_rows(RANK_ROWS),
        zero_rows(len(copies) + 2),
        values,
    )
    strides = tableaux.strides.tolist()
    return lambda position: int(values[number_of(position, strides)])


@kernel(allocates=True)
def _sweep(
    tableaux: Tableaux,
    draws: np.ndarray,
    unseen: np.ndarray,
    copies: np.ndarray,
    one_over_stock: int,
    endings: np.ndarray,
    transit: np.ndarray,
    offers: np.ndarray,
    plays: np.ndarray,
    values: np.ndarray,
) -> None:
    """Lane k is for k cards left in the stock. `unseen` has the neighbours of each unseen rank."""
    stock_left = copies.sum()
    weights = np.empty(len(copies), np.int64)
    stops = plays[-2:].reshape(-1)  # Two rows, since a full stock is one more than the last lane.
    for number in range(len(draws)):
        most_left = stock_left - draws[number]
        if most_left < 0:
            continue
        tableau = tableaux.records[number]
        exposed = np.int64(0)
        for column in range(COLUMNS):
            offer(offers, tableau["exposed"][column], load(transit, tableau["slots"][column]))
            exposed |= np.int64(1) << tableau["exposed"][column]
        useful, idle = 0, stock_left
        for index in range(len(copies)):
            takes = unseen[index]["takes"]
            has_play = (exposed >> takes[0] | exposed >> takes[1]) & 1
            store(plays, useful, best_play(offers, unseen[index]))
            weights[np.uint64(useful)] = copies[index]
            idle -= has_play * copies[index]
            useful += has_play
        stops[0] = value = endings[tableau["cards_left"], 0]
        for left in range(most_left):
            total = idle * value
            for index in range(useful):
                total += weights[index] * max(value, plays[index, left])
            value = total * one_over_stock >> 31 if number else endings[0, left + 1]
            stops[left + 1] = value
        values[number] = value
        hand_on(tableau, tableaux.neighbours, load(plays, len(plays) - 2), offers, transit)
