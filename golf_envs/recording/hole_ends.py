"""How a hole ended. The move that ends one also deals the next, so no state shows that."""

import numpy as np

from golf_envs.recording.history import History, Move


def _holes_left(history: History, states: np.ndarray) -> np.ndarray:
    """A view of where the game counts the holes to come."""
    if history.name == "kargo":
        return states["holes_left"]
    tables = (
        states["hole"] if history.name == "golf" else states["holes"][:, : len(history.players)]
    )
    return tables["view"]["holes_left"]


def final_position(history: History, move: Move) -> np.ndarray | None:
    """The finished hole, for showing only, if the move ended one."""
    if move.after["over"][0]:
        return move.after
    holes_left = _holes_left(history, move.before)
    if (_holes_left(history, move.after) == holes_left).all():
        return None
    # Played as the last hole, it is followed by no deal.
    states = move.before.copy()
    _holes_left(history, states)[:] = 0
    history.game.step(states, np.array([move.action], np.int64))
    _holes_left(history, states)[:] = holes_left
    if history.name == "kargo":
        states["scorecard"] = move.after["scorecard"]
    return states
