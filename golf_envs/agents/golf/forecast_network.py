"""Golf's `forecast` network: `runs`, with a rough forecast of how each tableau will wear away.

The forecast treats cards as fluids. Each tick puts an average unseen card on the pile, and every
card that may be exposed leaves in proportion to the chance that the pile takes it. What leaves is
the next tick's pile, so runs go on. No draw is tried and no move is chosen.
"""

from collections.abc import Callable

import numpy as np

from golf_envs.agents.golf.runs_network import Runs
from golf_envs.agents.networks.moves import sixteenths
from golf_envs.core.intrinsics import clear_record, copy_record
from golf_envs.core.jit import Record, compiled, kernel
from golf_envs.solitaire import runs
from golf_envs.solitaire.observation import views_of
from golf_envs.solitaire.solvers.tableaux import RANK_ROWS, neighbours_of
from golf_envs.solitaire.state import COLUMNS, DEPTH, RANKS, TABLEAU

_TICKS_AFTER_STOCK = 4
_LEVELS, _LEVEL = 7, 0.6

_OUTLOOK = np.dtype(
    [
        ("cards_left", np.uint8),
        ("left", np.uint8, (RANKS,)),
        ("wasted", np.uint8, (RANKS,)),  # Top cards that took nothing.
        ("heights", np.uint8, (_LEVELS,)),  # The cards left, by height in their columns.
    ]
)
_FEATURES = np.dtype([("run", Runs.features), ("halfway", _OUTLOOK), ("end", _OUTLOOK)])

_BY_RANK = ("pile", "wasted", "showing", "none_showing", "offered", "taking", "left")
_FLOW = np.dtype(
    [
        ("cards", np.int64),
        ("ranks", np.uint8, (TABLEAU,)),  # Column after column, each from its exposed card.
        ("covers", np.float32, (TABLEAU,)),  # 1 if the next card lies beneath this one.
        ("exposed", np.float32, (TABLEAU,)),  # The chance that the card is its column's first.
        *((name, np.float32, (RANK_ROWS,)) for name in _BY_RANK),
    ],
    align=True,
)
_ONE, _TINY = np.float32(1), np.float32(1e-4)


@compiled
def _lay_out(flow: Record, view: Record, tableau: int) -> None:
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
def _tick(flow: Record, neighbours: np.ndarray) -> None:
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
def _describe(outlook: Record, flow: Record) -> None:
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
    features = _FEATURES

    def _lister(self, observations: np.ndarray) -> Callable[..., int]:
        views, neighbours = views_of(observations), neighbours_of(self.game.rules)

        def fill(features: np.ndarray, rows: np.ndarray, actions: np.ndarray) -> int:
            described, tableaux = np.empty(len(rows), Runs.features), np.empty_like(rows)
            count = self._list(views, tableaux, described, rows, actions)
            listed, scratch = rows[: max(count, 0)], np.zeros(1, _FLOW)
            _add_forecasts(views, neighbours, listed, tableaux, described, scratch, features)
            return count

        return fill
