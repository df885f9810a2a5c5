"""Choosing at random, in any game."""

import numpy as np

from golf_envs.agents.base import COMPILED_COST, Agent
from golf_envs.core.intrinsics import count_bits, lowest_bit
from golf_envs.core.jit import compiled, kernel
from golf_envs.core.streams import below


@compiled
def mask_bits(mask: np.ndarray) -> int:
    bits = 0
    for action in range(len(mask)):
        bits |= int(mask[action]) << action
    return bits


@compiled
def random_action(actions: int, key: np.uint64) -> int:
    """One of the set bits, each as likely; 0 if there is none, as after a game's end."""
    if actions == 0:
        return 0
    for _ in range(below(key, 0, count_bits(actions))):
        actions &= actions - 1
    return lowest_bit(actions)


@kernel
def _choose(masks: np.ndarray, keys: np.ndarray, actions: np.ndarray) -> None:
    for row in range(len(masks)):
        actions[row] = random_action(mask_bits(masks[row]), keys[row])


class Random(Agent):
    """Any legal action, each as likely."""

    cost = COMPILED_COST

    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        actions = np.empty(len(masks), np.int64)
        _choose(masks, keys, actions)
        return actions
