"""Golf's `forecast` network: `runs`, with a rough forecast of how each tableau will wear away.

The forecast treats cards as fluids. Each tick puts an average unseen card on the pile, and every
card that may be exposed leaves in proportion to the chance that the pile takes it. What leaves is
the next tick's pile, so runs go on. No draw is tried and no move is chosen.
"""

from typing import Annotated, NamedTuple, TypedDict

import numpy as np

from golf_envs.agents.networks.moves import sixteenths
from golf_envs.core.intrinsics import clear_record
from golf_envs.core.jit import compiled, kernel
from golf_envs.core.records import Float32s, Int64, UInt8, UInt8s, dtype_of
from golf_envs.games.golf.agents.runs_network import RunFeatures, Runs
from golf_envs.games.golf.rules import runs
from golf_envs.games.golf.rules.rules import goes_on
from golf_envs.games.golf.rules.state import COLUMNS, DEPTH, RANKS, TABLEAU, View
from golf_envs.games.golf.solvers.tableaux import RANK_ROWS, neighbours_of

_TICKS_AFTER_STOCK = 4
_LEVELS, _LEVEL = 7, 0.6


class Habits(NamedTuple):
    """How the forecast's player plays. By default, any card that fits, one a tick."""

    follows_on: float = 0.0
    """The chance of going straight on to the card beneath, where that fits."""
    favours_tall: int = 0
    """Rivals for the pile share it by their columns' heights, to this power."""
    skill: float = 1.0
    """Scales the cards taken, since a player makes more of the pile than chance does."""


class Outlook(TypedDict):
    cards_left: UInt8
    left: Annotated[UInt8s, RANKS]
    wasted: Annotated[UInt8s, RANKS]  # Top cards that took nothing.
    heights: Annotated[UInt8s, _LEVELS]  # The cards left, by height in their columns.


class ForecastFeatures(TypedDict):
    run: RunFeatures
    halfway: Outlook
    end: Outlook


class _Flow(TypedDict):
    cards: Int64
    ranks: Annotated[UInt8s, TABLEAU]  # Column after column, each from its exposed card.
    covers: Annotated[Float32s, TABLEAU]  # 1 if the next card lies beneath this one.
    follows_on: Annotated[Float32s, TABLEAU]
    favour: Annotated[Float32s, TABLEAU]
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
def _lay_out(flow: _Flow, view: View, tableau: int, rules: int, habits: Habits) -> None:
    clear_record(flow)
    card = 0
    for column in range(COLUMNS - 1, -1, -1):
        tableau, first = divmod(tableau, DEPTH + 1)
        end = runs.height(view, column)
        for depth in range(first, end):
            flow["ranks"][card] = view["columns"][column, depth]
            flow["exposed"][card], flow["covers"][card] = depth == first, depth + 1 < end
            flow["favour"][card] = (end - depth) ** habits.favours_tall
            if depth > first and goes_on(rules, flow["ranks"][card - 1], flow["ranks"][card]):
                flow["follows_on"][card - 1] = habits.follows_on
            card += 1
    flow["cards"] = card


@compiled
def _tick(flow: _Flow, neighbours: np.ndarray, skill: np.float32) -> None:
    showing, none_showing, pile = flow["showing"], flow["none_showing"], flow["pile"]
    for row in range(RANK_ROWS):
        showing[row], none_showing[row] = 0, 1
    for card in range(flow["cards"]):
        showing[flow["ranks"][card]] += flow["exposed"][card] * flow["favour"][card]
        none_showing[flow["ranks"][card]] *= _ONE - flow["exposed"][card]
    for rank in range(1, RANKS + 1):
        one, other = neighbours[rank]["takes"][0], neighbours[rank]["takes"][1]
        wasted = pile[rank] * none_showing[one] * none_showing[other]
        flow["offered"][rank] = (pile[rank] - wasted) / (showing[one] + showing[other] + _TINY)
        flow["wasted"][rank] += wasted
        pile[rank] = 0
    for rank in range(1, RANKS + 1):
        one, other = neighbours[rank]["goes_on"][0], neighbours[rank]["goes_on"][1]
        flow["taking"][rank] = (flow["offered"][one] + flow["offered"][other]) * skill
    uncovered, following, unscaled = np.float32(0), np.float32(0), _ONE / skill
    for card in range(flow["cards"]):
        rank = flow["ranks"][card]
        played = flow["exposed"][card] * min(flow["taking"][rank] * flow["favour"][card], _ONE)
        flow["exposed"][card] += uncovered - played
        played += following
        following = played * flow["follows_on"][card]
        pile[rank] += (played - following) * unscaled
        uncovered = (played - following) * flow["covers"][card]


@compiled
def _describe(outlook: Outlook, flow: _Flow) -> None:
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
def _forecast(
    views: np.ndarray,
    rules: int,
    neighbours: np.ndarray,
    habits: Habits,
    rows: np.ndarray,
    tableaux: np.ndarray,
    scratch: np.ndarray,
    outlooks: np.ndarray,
) -> None:
    flow = scratch[0]
    for index in range(len(rows)):
        view = views[rows[index]]
        _lay_out(flow, view, tableaux[index], rules, habits)
        draws = int(view["stock_left"])
        for tick in range(draws + _TICKS_AFTER_STOCK):
            if tick == (draws + 1) // 2:
                _describe(outlooks[index, 0], flow)
            if tick < draws:
                for rank in range(RANKS):
                    flow["pile"][rank + 1] += view["unseen"][rank] * (_ONE / np.float32(draws))
            _tick(flow, neighbours, np.float32(habits.skill))
        _describe(outlooks[index, 1], flow)


class Forecast(Runs):
    features = dtype_of(ForecastFeatures)
    habits: tuple[Habits, ...] = (Habits(),)
    """Each adds an outlook for halfway through the stock, and one for the end."""

    def _table(
        self, views: np.ndarray, rows: np.ndarray, tableaux: np.ndarray, described: np.ndarray
    ) -> np.ndarray:
        rules, scratch = self.game.rules, np.zeros(1, dtype_of(_Flow))
        outlooks = np.zeros((len(self.habits), len(rows), 2), dtype_of(Outlook))
        for habits, pairs in zip(self.habits, outlooks, strict=True):
            _forecast(views, rules, neighbours_of(rules), habits, rows, tableaux, scratch, pairs)
        return np.hstack([described[:, None].view(np.uint8), *outlooks.view(np.uint8)])
