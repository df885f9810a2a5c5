"""Choosing at random, in any game."""

from typing import Any

import numpy as np

from golf_envs.agents.base import COMPILED_COST, Agent
from golf_envs.core.intrinsics import count_bits, lowest_bit
from golf_envs.core.jit import compiled, kernel
from golf_envs.core.streams import below, random_bits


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


@kernel
def _sample(probabilities: np.ndarray, keys: np.ndarray, actions: np.ndarray) -> None:
    for row in range(len(keys)):
        left = (random_bits(keys[row], 0) >> np.uint64(11)) / 2.0**53
        for action in range(probabilities.shape[1]):
            if probabilities[row, action] > 0 and left >= 0:
                actions[row] = action
                left -= probabilities[row, action]


def sample_actions(probabilities: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """One action a row, fixed by its key."""
    actions = np.zeros(len(keys), np.int64)
    _sample(np.ascontiguousarray(probabilities, float), keys, actions)
    return actions


class Random(Agent):
    """Any legal action, each as likely."""

    cost = COMPILED_COST
    reads_observations = False

    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        actions = np.empty(len(masks), np.int64)
        _choose(self.candidates(masks), keys, actions)
        return actions

    def probabilities(self, observations: Any, masks: Any = None) -> np.ndarray:
        _, masks, single = self._batch(observations, masks)
        candidates = self.candidates(masks)
        probabilities = candidates / candidates.sum(axis=1, keepdims=True).clip(1)
        return probabilities[0] if single else probabilities

    def candidates(self, masks: np.ndarray) -> np.ndarray:
        """The actions among which it chooses."""
        return masks
