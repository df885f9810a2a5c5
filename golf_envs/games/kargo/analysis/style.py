"""How Kargo was played: a high reward says nothing of whether anyone left the tee."""

import numpy as np

from golf_envs.core.game import take
from golf_envs.core.protocols import StyleCounter
from golf_envs.games.kargo.rules.cards import CARD_ACTIONS, DRAW, FIRST_CLUB, MISSED_PUTT, STYMIE
from golf_envs.games.kargo.rules.game import Kargo
from golf_envs.games.kargo.rules.state import REPLYING

_HALVED, _UNFINISHED, _NONE_HOLED, _NO_STROKE, _STROKES, _DRAWS, _HAZARDS = range(7)


class KargoStyle(StyleCounter):
    is_share = {
        "halved": True,  # No side won it outright.
        "unfinished": True,  # Play stopped while it still needed a ball to be holed (rule 6).
        "none_holed": True,  # The same, unless play goes on after the first.
        "no_stroke": True,  # Nobody at the table played one.
        "strokes": False,
        "draws": False,  # With the passes that an empty pack makes of them.
        "hazards": False,
    }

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
        stranded = self._strands_a_ball(states, actions)
        # The state's flag is for any hole so far, so it is cleared to learn of this one.
        earlier, states["unfinished"] = states["unfinished"].copy(), False
        rewards = self._game.step(states, actions)
        none_holed = states["unfinished"].copy()
        states["unfinished"] |= earlier

        counts = self._counts[actions] * ~(declined | states["illegal"])[:, None]
        self.totals[rows, movers] += counts
        self._struck[rows] |= counts[:, _STROKES] > 0
        moved_on = states["over"] | (states["holes_left"] != holes_left)
        if len(ended := np.flatnonzero(moved_on & ~states["illegal"])):
            hole = self._game.holes - 1 - holes_left[ended]
            scores = states["scorecard"][ended, hole, : self.totals.shape[1]]
            halved = (scores == scores.min(axis=1, keepdims=True)).sum(axis=1) > 1
            unfinished, no_stroke = (stranded | none_holed)[ended], ~self._struck[rows[ended]]
            outcome = np.transpose([halved, unfinished, none_holed[ended], no_stroke])
            self.totals[rows[ended], :, :_STROKES] += outcome[:, None]
            self._struck[rows[ended]] = False
        return rewards

    def _strands_a_ball(self, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """Whether a ball that had to be holed would not be, if these moves ended their holes."""
        game, stranded = self._game, np.zeros(len(states), bool)
        if game.options["scoring"] != "holes":
            # Only a spent pack stops play early. A real step would also deal the next hole.
            rows = np.flatnonzero(states["hole"]["table"]["pack_size"] <= 1)
            last = take(states, rows)
            last["holes_left"] = 0
            game.step(last, actions[rows])
            balls = 2 if game.options["partners"] == "alternate" else game.players
            stranded[rows] = np.count_nonzero(last["hole"]["table"]["holed_order"], axis=1) < balls
        return stranded
