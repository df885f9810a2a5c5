from itertools import permutations

import numba
import numpy as np
from scipy import stats

from golf_envs.core.streams import derive_seed, fresh_seed, random_bits, shuffle
from golf_envs.games.golf.rules.game import Golf


@numba.njit
def _fill(key, numbers):
    for index in range(len(numbers)):
        numbers[index] = random_bits(key, index)


@numba.njit
def _shuffle_rows(rows):
    for row in range(len(rows)):
        shuffle(rows[row], rows.shape[1], np.uint64(row))


def test_the_stream_is_splitmix64():
    def plain(state):
        while True:
            bits = state = (state + 0x9E3779B97F4A7C15) % 2**64
            bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
            bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
            yield bits ^ bits >> 31

    numbers = np.zeros(5, np.uint64)
    for key in (0, 1234567, 2**64 - 1):
        _fill(np.uint64(key), numbers)
        assert numbers.tolist() == [bits for bits, _ in zip(plain(key), range(5), strict=False)]


def test_every_order_of_six_cards_is_as_likely():
    rows = np.tile(np.arange(6, dtype=np.uint8), (36_000, 1))
    _shuffle_rows(rows)
    orders, counts = np.unique(rows, axis=0, return_counts=True)
    assert orders.tolist() == [list(order) for order in permutations(range(6))]
    assert stats.chisquare(counts).pvalue > 0.001


def test_derived_seeds_share_no_deal_though_vector_envs_add_their_index():
    purposes = ("training", "validation", "evaluation")
    firsts = [0, fresh_seed(), *(derive_seed(each, run) for each in purposes for run in (0, 1))]
    seeds = [first + index for first in firsts for index in range(500)]
    packs = Golf().start(seeds, 0)["hole"]["cards"]
    assert len({pack.tobytes() for pack in packs}) == len(seeds)
