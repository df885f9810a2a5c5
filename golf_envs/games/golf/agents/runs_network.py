"""Golf's `runs` network: it scores the tableau that each run would leave before the next draw."""

from collections.abc import Callable
from typing import Annotated, TypedDict

import numpy as np

from golf_envs.agents.networks.moves import ONE, Moves, MoveScorer, sixteenths, thermometer
from golf_envs.core.intrinsics import clear_record, count_bits
from golf_envs.core.jit import compiled, kernel
from golf_envs.core.records import Int64s, UInt8, UInt8s, dtype_of
from golf_envs.games.golf.rules import runs
from golf_envs.games.golf.rules.game import GolfGame
from golf_envs.games.golf.rules.observation import views_of
from golf_envs.games.golf.rules.rules import PLAYABLE_RANKS, goes_on
from golf_envs.games.golf.rules.state import COLUMNS, DEPTH, DRAW, RANKS, STOCK, View

_MOST_RUNS = 128
"""A position lists this many tableaux at most; past that, only each column's first card."""

_LEVELS = 6
_LANES = sum(1 << RANKS * card for card in range(DEPTH - 1))


class RunFeatures(TypedDict):
    """A card's supports are the cards that it can go on."""

    length: UInt8
    cards_before: UInt8
    cards_left: UInt8
    cleared: UInt8
    stuck: UInt8  # Cards with no support, and those beneath them.
    draws_that_fit: UInt8
    stock: Annotated[UInt8s, STOCK]
    heights: Annotated[UInt8s, DEPTH]
    breaks: Annotated[UInt8s, DEPTH]  # Columns, by the separate runs that they are made of.
    unseen: Annotated[UInt8s, RANKS]
    none_unseen: Annotated[UInt8s, RANKS]
    fits: Annotated[UInt8s, RANKS]  # Unseen cards that would take an exposed one.
    shortage: Annotated[UInt8s, RANKS]  # Cards for each support.
    stranded: Annotated[UInt8s, RANKS]  # Cards beyond their supports.
    at_depth: Annotated[UInt8s, DEPTH, RANKS]
    longest_run: Annotated[UInt8s, RANKS]  # That an exposed card of this rank would start.
    opens: Annotated[UInt8s, RANKS]  # The longest of those that could follow an unseen card.
    mean_opened: UInt8
    beneath: Annotated[UInt8s, RANKS]
    last: Annotated[UInt8s, RANKS]
    follows: Annotated[UInt8s, 2, RANKS]  # Lies just under a support: a lower one, a higher one.
    follows_later: Annotated[UInt8s, RANKS]  # Lies further under one.
    two_from_cover: Annotated[UInt8s, RANKS]
    buries: Annotated[UInt8s, RANKS]  # Its own supports.
    by_draws: Annotated[UInt8s, DEPTH, _LEVELS]  # Cards that start a run, by unseen supports.
    by_supports: Annotated[UInt8s, _LEVELS]  # Cards and those beneath, by usable supports.


class _Supports(TypedDict):
    unseen: Annotated[Int64s, RANKS + 1]
    all: Annotated[Int64s, RANKS + 1]


class _Scratch(TypedDict):
    supports: _Supports
    walk: runs.Walk
    spare: runs.Walk


@compiled
def _add(features: np.ndarray, index: int, amount: int) -> None:
    features[np.uint64(index)] += amount


@compiled
def _opens(rules: int, top: int) -> int:
    """The ranks that go on `top`, with the Ace as bit 0."""
    return PLAYABLE_RANKS[np.uint64(rules), np.uint64(top)] >> 1


@compiled
def _describe_ranks(
    move: RunFeatures, view: View, walk: runs.Walk, rules: int, supports: _Supports
) -> None:
    fitting, exposed = 0, 0
    for column in range(COLUMNS):
        exposed |= 1 << walk["exposed"][column]
    for rank in range(1, RANKS + 1):
        drawn, lying, takes = 0, 0, int(PLAYABLE_RANKS[rules, rank] & exposed != 0)
        for other in (rank % RANKS + 1, (rank - 2) % RANKS + 1):
            if goes_on(rules, other, rank):
                drawn += view["unseen"][other - 1]
                lying += walk["remaining"][other]
        supports["unseen"][rank], supports["all"][rank] = drawn, drawn + lying
        cards, unseen = walk["remaining"][rank], int(view["unseen"][rank - 1])
        move["unseen"][rank - 1] = unseen * ONE // 2
        move["none_unseen"][rank - 1] = ONE * (unseen == 0)
        move["fits"][rank - 1] = takes * unseen * ONE // 2
        move["shortage"][rank - 1] = sixteenths(cards / (drawn + lying + 0.5))
        move["stranded"][rank - 1] = sixteenths(max(cards - drawn - lying, 0))
        fitting += takes * unseen
    move["draws_that_fit"] = sixteenths(2 * fitting / max(view["stock_left"], 1))


@compiled
def _describe_column(
    move: RunFeatures, ranks: np.ndarray, first: int, end: int, rules: int, supports: _Supports
) -> None:
    breaks, stuck, cover, opened_above, opened_below = 0, 0, 0, 0, 0
    # One lane of bits a card, so that a single count finds the supports that a card buries.
    for place in range(end - 1, first, -1):
        opened_below = opened_below << RANKS | _opens(rules, ranks[np.uint64(place)])
    for place in range(first, end):
        rank, depth, beneath = int(ranks[np.uint64(place)]), place - first, end - place - 1
        index, draws = rank - 1, supports["unseen"][np.uint64(rank)]
        buried, above = count_bits(opened_below >> index & _LANES), opened_above >> index & 1
        usable, follows = supports["all"][np.uint64(rank)] - buried, goes_on(rules, cover, rank)
        _add(move["at_depth"][depth], index, ONE)
        _add(move["beneath"], index, beneath * ONE // 4)
        _add(move["last"], index, ONE * (beneath == 0))
        _add(move["follows_later"], index, ONE * above)
        _add(move["two_from_cover"], index, ONE * ((depth > 0) & (abs(cover - rank) == 2)))
        _add(move["buries"], index, ONE * buried)
        _add(move["by_supports"], min(usable, _LEVELS - 1), (beneath + 1) * ONE // 8)
        _add(move["follows"][np.uint64(cover > rank)], index, ONE * follows)
        _add(move["by_draws"][depth], min(draws, _LEVELS - 1), (1 - follows) * ONE // 2)
        breaks, stuck = breaks + 1 - follows, max(stuck, (beneath + 1) * (usable == 0))
        opened_above, opened_below = opened_above | _opens(rules, cover), opened_below >> RANKS
        cover = rank
    _add(move["heights"], end - first - 1, ONE // 2)
    _add(move["breaks"], breaks - 1, ONE // 2)
    move["stuck"] += 3 * stuck
    move["cards_left"] += end - first


@compiled
def _describe_runs(
    move: RunFeatures, view: View, walk: runs.Walk, rules: int, spare: runs.Walk
) -> None:
    longest, total = move["longest_run"], 0
    for column in range(COLUMNS):
        rank = walk["exposed"][column]
        if rank:
            run = runs.longest_from(column, walk, view, rules, spare)
            longest[rank - 1] = max(longest[rank - 1], run * ONE // 4)
    for rank in range(1, RANKS + 1):
        opened = 0
        for other in (rank % RANKS + 1, (rank - 2) % RANKS + 1):
            opened = max(opened, longest[other - 1] * goes_on(rules, rank, other))
        move["opens"][rank - 1] = opened * (view["unseen"][rank - 1] > 0)
        total += opened * view["unseen"][rank - 1]
    move["mean_opened"] = sixteenths(4 * total / ONE / max(view["stock_left"], 1))


@compiled(inline=False)
def _describe(move: RunFeatures, view: View, walk: runs.Walk, rules: int, work: _Scratch) -> None:
    supports = work["supports"]
    clear_record(move)
    thermometer(move["stock"], view["stock_left"])
    _describe_ranks(move, view, walk, rules, supports)
    _describe_runs(move, view, walk, rules, work["spare"])
    for column in range(COLUMNS):
        first, end = walk["taken"][column], runs.height(view, column)
        if first < end:
            _describe_column(move, view["columns"][column], first, end, rules, supports)
    move["length"], move["cards_before"] = walk["length"], walk["length"] + move["cards_left"]
    move["cleared"] = ONE * (move["cards_left"] == 0)
    move["cards_left"] *= 3


@kernel
def _list_runs(
    views: np.ndarray,
    rules: int,
    scratch: np.ndarray,
    tableaux: np.ndarray,
    features: np.ndarray,
    rows: np.ndarray,
    actions: np.ndarray,
) -> int:
    work, count = scratch[0], 0
    walk = work["walk"]
    for row in range(len(views)):
        if count + _MOST_RUNS + COLUMNS > len(features):
            return -1
        view, listed = views[row], 1
        runs.begin(walk, view)
        _describe(features[count], view, walk, rules, work)
        rows[count], actions[count], tableaux[count] = row, 1 << DRAW, 0
        while runs.advance(walk, view, rules):
            tableau, index = runs.tableau_of(walk), 1
            while index < listed and tableaux[count + index] != tableau:
                index += 1
            if index < listed:  # The same cards in another order.
                actions[count + index] |= 1 << walk["path"][0]
            elif listed < _MOST_RUNS or walk["length"] == 1:
                _describe(features[count + index], view, walk, rules, work)
                rows[count + index], actions[count + index] = row, 1 << walk["path"][0]
                tableaux[count + index], listed = tableau, listed + 1
        count += listed
    return count


@kernel
def _describe_chosen(
    views: np.ndarray,
    rules: int,
    scratch: np.ndarray,
    tableaux: np.ndarray,
    features: np.ndarray,
    rows: np.ndarray,
) -> None:
    work = scratch[0]
    for index in range(len(rows)):
        runs.begin_at(work["walk"], views[rows[index]], tableaux[index])
        _describe(features[index], views[rows[index]], work["walk"], rules, work)


class Runs(MoveScorer):
    """A move is a run of any length, a draw being the empty one. It never looks past a draw."""

    game: GolfGame
    features = dtype_of(RunFeatures)
    most_moves = _MOST_RUNS + COLUMNS
    usual_moves = 6

    def _lister(self, observations: np.ndarray) -> Callable[..., int]:
        views, scratch = views_of(observations), np.zeros(1, dtype_of(_Scratch))

        def fill(features: np.ndarray, rows: np.ndarray, actions: np.ndarray) -> int:
            as_they_are, tableaux = features.dtype == Runs.features, np.empty_like(rows)
            described = features if as_they_are else np.empty(len(rows), Runs.features)
            count = _list_runs(views, self.game.rules, scratch, tableaux, described, rows, actions)
            if count > 0 and not as_they_are:
                table = features[:count, None].view(np.uint8)
                table[:] = self._table(views, rows[:count], tableaux[:count], described[:count])
            return count

        return fill

    def chosen_moves(self, observations: np.ndarray, chosen: np.ndarray) -> Moves:
        """Only the runs that a teacher has valued, each standing for the action at its place.

        `chosen` has a row for each position, of numbers from `runs.tableau_of`, and -1 for none.
        """
        views, scratch = views_of(observations), np.zeros(1, dtype_of(_Scratch))
        rows, places = map(np.ascontiguousarray, np.nonzero(chosen >= 0))
        tableaux = chosen[rows, places].astype(np.int64)
        described = np.empty(len(rows), Runs.features)
        _describe_chosen(views, self.game.rules, scratch, tableaux, described, rows)
        return Moves.padded(self._table(views, rows, tableaux, described), rows, 1 << places)

    def _table(
        self, views: np.ndarray, rows: np.ndarray, tableaux: np.ndarray, described: np.ndarray
    ) -> np.ndarray:
        """Each run's `features` as a row of bytes, given its `RunFeatures`."""
        return described[:, None].view(np.uint8)
