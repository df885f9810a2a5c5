"""How Kargo was played: a high reward says nothing of whether anyone left the tee."""

import numpy as np

from golf_envs.kargo.cards import CARD_ACTIONS, DRAW, FIRST_CLUB, MISSED_PUTT, STYMIE
from golf_envs.kargo.game import Kargo
from golf_envs.kargo.state import REPLYING

_HALVED, _UNFINISHED, _NO_STROKE, _STROKES, _DRAWS, _HAZARDS = range(6)


class StyleCounter:
    """Steps a batch of games, and counts what each side does in them."""

    is_share = {
        "halved": True,  # No side won it outright.
        "unfinished": True,  # No ball was holed.
        "no_stroke": True,  # Nobody at the table played one.
        "strokes": False,
        "draws": False,  # With the passes that an empty pack makes of them.
        "hazards": False,
    }
    """Each measure is a share of the holes, or else the side's own count for a hole."""

    def __init__(self, game: Kargo, games: int) -> None:
        self._game, self._sides = game, np.array(game.sides)
        self.totals = np.zeros((games, self._sides.max() + 1, len(self.is_share)))
        self._struck = np.zeros(games, bool)
        cards = np.arange(len(game.action_names) + 1) - CARD_ACTIONS
        hazards = (cards >= MISSED_PUTT) & (cards < FIRST_CLUB)
        self._counts = np.zeros((len(cards), len(self.is_share)))
        self._counts[:, _STROKES] = ~hazards
        self._counts[:, _HAZARDS] = hazards | (cards <= STYMIE)  # A stymie comes with a putt.
        self._counts[DRAW] = np.arange(len(self.is_share)) == _DRAWS

    def step(self, states: np.ndarray, rows: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """`Game.step`. `rows` says which games these are."""
        movers, holes_left = self._sides[states["to_move"]], states["holes_left"].copy()
        declined = (states["hole"]["table"]["phase"] == REPLYING) & (actions == DRAW)
        # The state's flag is for any hole so far, so it is cleared to learn of this one.
        earlier, states["unfinished"] = states["unfinished"].copy(), False
        rewards = self._game.step(states, actions)
        unfinished = states["unfinished"].copy()
        states["unfinished"] |= earlier

        counts = self._counts[actions] * ~(declined | states["illegal"])[:, None]
        self.totals[rows, movers] += counts
        self._struck[rows] |= counts[:, _STROKES] > 0
        moved_on = states["over"] | (states["holes_left"] != holes_left)
        if len(ended := np.flatnonzero(moved_on & ~states["illegal"])):
            hole = self._game.holes - 1 - holes_left[ended]
            scores = states["scorecard"][ended, hole, : self.totals.shape[1]]
            halved = (scores == scores.min(axis=1, keepdims=True)).sum(axis=1) > 1
            outcome = np.transpose([halved, unfinished[ended], ~self._struck[rows[ended]]])
            self.totals[rows[ended], :, :_STROKES] += outcome[:, None]
            self._struck[rows[ended]] = False
        return rewards
