"""Random numbers as pure functions of a 64-bit key, so that nothing depends on call order.

A seed and an episode number give the episode's key. Each hole's shuffle and each move's random
choice branch off that key. The mixer is SplitMix64 (Steele, Lea and Flood, 2014).
"""

import secrets
from typing import Literal

import numpy as np

from golf_envs.core.jit import INTERPRETED, compiled, kernel

MAX_SEED = 2**64 - 1
FREE_SEED_BITS = 61
"""Seeds of this size lie outside the spaces that `derive_seed` keeps."""

# Branches of an episode's key. Holes use their own number, from 0.
SET_UP_BRANCH = 1_000
MOVES_BRANCH = 1_001

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_SPACE_BITS = np.uint64(3 << 62)
_SPACES = {"training": 1, "validation": 2, "evaluation": 3}
_FRACTION_BITS = np.uint64(57)
_FRACTION = np.uint64(2**57 - 1)

if INTERPRETED:
    np.seterr(over="ignore")  # The mixer relies on products wrapping round.


@compiled
def random_bits(key: np.uint64, index: int) -> np.uint64:
    """Number `index` of the key's stream."""
    bits = np.uint64(key) + _GAMMA * (np.uint64(index) + np.uint64(1))
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@compiled
def branch(key: np.uint64, index: int) -> np.uint64:
    """A new key. It keeps the top two bits, so that the seed spaces never share a key."""
    return (np.uint64(key) & _SPACE_BITS) | (random_bits(key, index) >> np.uint64(2))


@compiled
def episode_key(seed: np.uint64, episode: int) -> np.uint64:
    return branch(branch(seed, 0), episode)


@compiled
def move_key(key: np.uint64, move: int) -> np.uint64:
    """The key that fixes an agent's random choices at one move of an episode."""
    return random_bits(branch(key, MOVES_BRANCH), move)


@compiled
def below(key: np.uint64, index: int, limit: int) -> np.int64:
    """A whole number from 0 to `limit` - 1, for limits below 2**32."""
    high = random_bits(key, index) >> np.uint64(32)
    return np.int64((high * np.uint64(limit)) >> np.uint64(32))


@compiled
def shuffle(cards: np.ndarray, count: int, key: np.uint64) -> None:
    """Fisher-Yates over the first `count` cards, at most 128.

    Four picks share one random fraction, which biases 52 cards by less than one part in 10**10.
    """
    for last in range(count - 1, 0, -4):
        fraction = random_bits(key, last) & _FRACTION
        for step in range(4):
            place = last - step
            if place > 0:
                scaled = fraction * np.uint64(place + 1)
                pick = scaled >> _FRACTION_BITS
                fraction = scaled & _FRACTION
                held = np.uint64(place)
                cards[held], cards[pick] = cards[pick], cards[held]


@kernel
def _fill_move_keys(keys: np.ndarray, moves: np.ndarray) -> None:
    for row in range(len(keys)):
        keys[row] = move_key(keys[row], moves[row])


def move_keys(states: np.ndarray) -> np.ndarray:
    """The `keys` for `Agent.act` at each state's next move."""
    keys = states["key"].copy()
    _fill_move_keys(keys, states["moves"].astype(np.int64))
    return keys


def derive_seed(purpose: Literal["training", "validation", "evaluation"], *entropy: int) -> int:
    """An env seed far from every other, in a quarter of the seed range kept for one purpose.

    Vector envs add their index to the seed, so plain seeds 0 and 1 would share most deals.
    """
    word = np.random.SeedSequence([len(entropy), *entropy]).generate_state(1, np.uint64)[0]
    return _SPACES[purpose] << 62 | int(word) >> 3


def fresh_seed() -> int:
    """An unpredictable seed, outside the spaces that `derive_seed` keeps."""
    return secrets.randbits(FREE_SEED_BITS)
