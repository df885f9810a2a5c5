"""Golf's `columns` network: one logit a column, from weights that all columns share."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, TypedDict

import numpy as np

from golf_envs.agents.networks.moves import ONE, MoveScorer, sixteenths, thermometer
from golf_envs.core.intrinsics import clear_record, copy_record
from golf_envs.core.jit import compiled, kernel
from golf_envs.core.records import UInt8, UInt8s, dtype_of
from golf_envs.games.golf.rules import runs
from golf_envs.games.golf.rules.game import GolfGame
from golf_envs.games.golf.rules.observation import views_of
from golf_envs.games.golf.rules.rules import goes_on
from golf_envs.games.golf.rules.state import COLUMNS, DEPTH, DRAW, RANKS, STOCK, View


class _Pooled(TypedDict):
    cards_left: UInt8
    longest_run: UInt8
    top: Annotated[UInt8s, RANKS]
    exposed: Annotated[UInt8s, RANKS]
    remaining: Annotated[UInt8s, RANKS]
    unseen: Annotated[UInt8s, RANKS]
    stock: Annotated[UInt8s, STOCK]


class _Features(TypedDict):
    run: UInt8  # The longest that this column starts.
    pooled: _Pooled
    draw: UInt8
    run_levels: Annotated[UInt8s, 6]
    ranks: Annotated[UInt8s, DEPTH, RANKS]
    goes_on_unseen: Annotated[UInt8s, DEPTH]


_SCRATCH = np.dtype([("walk", runs.WALK), ("longest", np.int64, (COLUMNS,))])


@compiled
def _pool(pooled: _Pooled, view: View, walk: runs.Walk, longest: int) -> None:
    pooled["longest_run"], pooled["top"][view["top"] - 1] = longest, ONE
    thermometer(pooled["stock"], view["stock_left"])
    for column in range(COLUMNS):
        if walk["exposed"][column]:
            pooled["exposed"][walk["exposed"][column] - 1] += ONE
    for rank in range(RANKS):
        pooled["cards_left"] += walk["remaining"][rank + 1]
        pooled["remaining"][rank] = sixteenths(walk["remaining"][rank + 1] / 2)
        pooled["unseen"][rank] = sixteenths(view["unseen"][rank] / 2)


@compiled
def _describe_column(move: _Features, view: View, rules: int, column: int, run: int) -> None:
    move["run"] = run
    thermometer(move["run_levels"], run - 1)
    for depth in range(runs.height(view, column)):
        rank, supports = view["columns"][column, depth], 0
        move["ranks"][depth, rank - 1] = ONE
        for under in range(1, RANKS + 1):
            supports += view["unseen"][under - 1] * goes_on(rules, under, rank)
        move["goes_on_unseen"][depth] = sixteenths(supports / 2)


@kernel
def _list_columns(
    views: np.ndarray,
    rules: int,
    scratch: np.ndarray,
    features: np.ndarray,
    rows: np.ndarray,
    actions: np.ndarray,
) -> int:
    walk, longest, count = scratch[0]["walk"], scratch[0]["longest"], 0
    for row in range(len(views)):
        if count + COLUMNS + 1 > len(features):
            return -1
        view, longest_of_all = views[row], 0
        for column in range(COLUMNS):
            longest[column] = 0
        runs.begin(walk, view)
        while runs.advance(walk, view, rules):
            longest[walk["path"][0]] = max(longest[walk["path"][0]], walk["length"])
            longest_of_all = max(longest_of_all, walk["length"])
        draw = features[count]
        clear_record(draw)
        _pool(draw["pooled"], view, walk, longest_of_all)
        draw["draw"], rows[count], actions[count] = ONE, row, 1 << DRAW
        count += 1
        for column in range(COLUMNS):
            if longest[column]:
                move = features[count]
                copy_record(move, draw)
                move["draw"], rows[count], actions[count] = 0, row, 1 << column
                _describe_column(move, view, rules, column, longest[column])
                count += 1
    return count


class Columns(MoveScorer):
    """Sees a playable column's cards and longest run, beside counts pooled over all columns."""

    game: GolfGame
    features = dtype_of(_Features)
    most_moves = COLUMNS + 1
    usual_moves = 3

    def _lister(self, observations: np.ndarray) -> Callable[..., int]:
        return partial(
            _list_columns, views_of(observations), self.game.rules, np.zeros(1, _SCRATCH)
        )
