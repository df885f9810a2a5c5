"""Writing what a Golf player sees into flat arrays, and checking views that come from outside."""

import numpy as np

from golf_envs.core.intrinsics import copy_record
from golf_envs.core.jit import compiled, kernel
from golf_envs.games.golf.rules.rules import rank_of
from golf_envs.games.golf.rules.state import COLUMNS, DEPTH, LAYOUT, PACK, RANKS, STOCK, Hole

_VIEW_SIZE = LAYOUT.size


@compiled
def write_observation(hole: Hole, observation: np.ndarray) -> None:
    """The view, then the stock if the array has room for it."""
    copy_record(observation, hole["view"])
    if len(observation) > _VIEW_SIZE:
        left = hole["view"]["stock_left"]
        for place in range(STOCK):
            rank = rank_of(hole["cards"][PACK - left + place]) if place < left else 0
            observation[_VIEW_SIZE + place] = rank


def views_of(observations: np.ndarray) -> np.ndarray:
    """A batch from `Layout.checked` as view records, without any open stock."""
    views = LAYOUT.records(np.ascontiguousarray(observations[:, :_VIEW_SIZE]))
    row = _first_impossible(views, np.zeros(RANKS + 1, np.int64))
    if row >= 0:
        raise ValueError(
            f"observation {row} is not a Golf position: it needs a top card, columns without "
            "gaps, at most four cards of a rank, and unseen cards that add up to stock_left"
        )
    return views


@kernel
def _first_impossible(views: np.ndarray, copies: np.ndarray) -> int:
    for row in range(len(views)):
        view = views[row]
        unseen, impossible = 0, view["top"] == 0
        for rank in range(1, RANKS + 1):
            unseen += view["unseen"][rank - 1]
            copies[rank] = view["unseen"][rank - 1] + (rank == view["top"])
        for column in range(COLUMNS):
            ranks = view["columns"][column]
            for depth in range(DEPTH):
                copies[np.uint64(ranks[depth])] += 1
                impossible |= depth > 0 and ranks[depth - 1] == 0 and ranks[depth] != 0
        for rank in range(1, RANKS + 1):  # With more, a search through the runs may never end.
            impossible |= copies[rank] > PACK // RANKS
        if impossible or unseen != view["stock_left"]:
            return row
    return -1
