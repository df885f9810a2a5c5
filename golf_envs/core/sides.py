"""How a hole pays the sides of a match. Both games pay alike."""

import numpy as np

from golf_envs.core.jit import compiled


@compiled
def outright_winner(scores: np.ndarray, sides: int) -> int:
    """The side with the lowest score, or -1 if that is shared."""
    winner, shared = 0, False
    for side in range(1, sides):
        if scores[side] < scores[winner]:
            winner, shared = side, False
        elif scores[side] == scores[winner]:
            shared = True
    return -1 if shared else winner


@compiled
def match_play_reward(scores: np.ndarray, sides: int, side: int) -> float:
    """+1 to a side that wins outright, and -1 shared among the others."""
    winner = outright_winner(scores, sides)
    if winner < 0:
        return 0.0
    return 1.0 if side == winner else -1.0 / (sides - 1)


@compiled
def stroke_play_reward(scores: np.ndarray, sides: int, side: int) -> float:
    """The other sides' mean score less one's own; alone, minus one's own."""
    others = 0.0
    for other in range(sides):
        if other != side:
            others += scores[other]
    return others / max(sides - 1, 1) - scores[side]


@compiled
def forfeit_reward(lowest: float, sides: int, side: int, offender: int) -> float:
    """The offender gets the lowest reward, and the other sides share its negative."""
    return lowest if side == offender else -lowest / (sides - 1)
