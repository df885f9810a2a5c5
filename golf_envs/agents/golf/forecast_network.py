"""Golf's `forecast` network: `runs`, with a rough forecast of how each tableau will wear away.

The forecast treats cards as fluids. Each tick puts an average unseen card on the pile, and every
card that may be exposed leaves in proportion to the chance that the pile takes it. What leaves is
the next tick's pile, so runs go on. No draw is tried and no move is chosen.
"""

from collections.abc import Callable
from typing import Annotated, TypedDict

import numpy as np

from golf_envs.agents.golf.runs_network import RunFeatures, Runs
from golf_envs.agents.networks.moves import sixteenths
from golf_envs.core.intrinsics import clear_record, copy_record
from golf_envs.core.jit import compiled, kernel
from golf_envs.core.records import Float32s, Int64, UInt8, UInt8s, dtype_of
from golf_envs.solitaire import runs
from golf_envs.solitaire.observation import views_of
from golf_envs.solitaire.solvers.tableaux import RANK_ROWS, neighbours_of
from golf_envs.solitaire.state import COLUMNS, DEPTH, RANKS, TABLEAU, View

_TICKS_AFTER_STOCK = 4
_LEVELS, _LEVEL = 7, 0.6


class _Outlook(TypedDict):
    cards_left: UInt8
    left: Annotated[UInt8s, RANKS]
    wasted: Annotated[UInt8s, RANKS]  # Top cards that took nothing.
    heights: Annotated[UInt8s, _LEVELS]  # The cards left, by height in their columns.


class _Features(TypedDict):
    run: RunFeatures
    halfway: _Outlook
    end: _Outlook


class _Flow(TypedDict):
    cards: Int64
    ranks: Annotated[UInt8s, TABLEAU]  # Column after column, each from its exposed card.
    covers: Annotated[Float32s, TABLEAU]  # 1 if the next card lies beneath this one.
    exposed: Annotated[Float32s, TABLEAU]  # The chance that the card is its column's first.
    pile: Annotated[Float32s, RANK_ROWS]
    wasted: Annotated[Float32s, RANK_ROWS]
    showing: Annotated[Float32s, RANK_ROWS]
    none_showing: Annotated[Float32s, RANK_ROWS]
    offered: Annotated[Float32s, RANK_ROWS]
    taking: Annotated[Float32s, RANK_ROWS]
    left: Annotated[Float32s, RANK_ROWS]


_ONE, _TINY = np.float32(1), np.float32(1e-4)


@compiled
def _lay_out(flow: _Flow, view: View, tableau: int) -> None:
    clear_record(flow)
    card = 0
    for column in range(COLUMNS - 1, -1, -1):
        tableau, first = divmod(tableau, DEPTH + 1)
        end = runs.height(view, column)
        for depth in range(first, end):
            flow["ranks"][card] = view["columns"][column, depth]
            flow["exposed"][card], flow["covers"][card] = depth == first, depth + 1 < end
            card += 1
    flow["cards"] = card


@compiled
def _tick(flow: _Flow, neighbours: np.ndarray) -> None:
    showing, none_showing, pile = flow["showing"], flow["none_showing"], flow["pile"]
    for row in range(RANK_ROWS):
        showing[row], none_showing[row] = 0, 1
    for card in range(flow["cards"]):
        showing[flow["ranks"][card]] += flow["exposed"][card]
        none_showing[flow["ranks"][card]] *= _ONE - flow["exposed"][card]
    for rank in range(1, RANKS + 1):
        one, other = neighbours[rank]["takes"][0], neighbours[rank]["takes"][1]
        wasted = pile[rank] * none_showing[one] * none_showing[other]
        flow["offered"][rank] = (pile[rank] - wasted) / (showing[one] + showing[other] + _TINY)
        flow["wasted"][rank] += wasted
        pile[rank] = 0
    for rank in range(1, RANKS + 1):
        one, other = neighbours[rank]["goes_on"][0], neighbours[rank]["goes_on"][1]
        flow["taking"][rank] = min(flow["offered"][one] + flow["offered"][other], _ONE)
    uncovered = np.float32(0)
    for card in range(flow["cards"]):
        played = flow["exposed"][card] * flow["taking"][flow["ranks"][card]]
        flow["exposed"][card] += uncovered - played
        pile[flow["ranks"][card]] += played
        uncovered = played * flow["covers"][card]


@compiled
def _describe(outlook: _Outlook, flow: _Flow) -> None:
    left, remains, height, total = flow["left"], 0.0, 0.0, 0.0
    for row in range(RANK_ROWS):
        left[row] = 0
    for card in range(flow["cards"]):
        remains += flow["exposed"][card]
        left[flow["ranks"][card]] += remains
        height += remains
        if not flow["covers"][card]:
            for level in range(_LEVELS):
                outlook["heights"][level] += sixteenths(
                    2 * min(max(height - level * _LEVEL, 0), _LEVEL)
                )
            remains, height, total = 0.0, 0.0, total + height
    outlook["cards_left"] = sixteenths(total / 2)
    for rank in range(1, RANKS + 1):
        outlook["left"][rank - 1] = sixteenths(2 * left[rank])
        outlook["wasted"][rank - 1] = sixteenths(flow["wasted"][rank])


@kernel
def _add_forecasts(
    views: np.ndarray,
    neighbours: np.ndarray,
    rows: np.ndarray,
    tableaux: np.ndarray,
    described: np.ndarray,
    scratch: np.ndarray,
    features: np.ndarray,
) -> None:
    flow = scratch[0]
    for index in range(len(rows)):
        view, move = views[rows[index]], features[index]
        clear_record(move)
        copy_record(move["run"], described[index])
        _lay_out(flow, view, tableaux[index])
        draws = int(view["stock_left"])
        for tick in range(draws + _TICKS_AFTER_STOCK):
            if tick == (draws + 1) // 2:
                _describe(move["halfway"], flow)
            if tick < draws:
                for rank in range(RANKS):
                    flow["pile"][rank + 1] += view["unseen"][rank] * (_ONE / np.float32(draws))
            _tick(flow, neighbours)
        _describe(move["end"], flow)


class Forecast(Runs):
    features = dtype_of(_Features)

    def _lister(self, observations: np.ndarray) -> Callable[..., int]:
        views, neighbours = views_of(observations), neighbours_of(self.game.rules)

        def fill(features: np.ndarray, rows: np.ndarray, actions: np.ndarray) -> int:
            described, tableaux = np.empty(len(rows), Runs.features), np.empty_like(rows)
            count = self._list(views, tableaux, described, rows, actions)
            listed, scratch = rows[: max(count, 0)], np.zeros(1, dtype_of(_Flow))
            _add_forecasts(views, neighbours, listed, tableaux, described, scratch, features)
            return count

        return fill
