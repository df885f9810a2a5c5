"""Sets of actions, from one bit each to one byte each."""

import numpy as np

from golf_envs.core.intrinsics import record_at
from golf_envs.core.jit import compiled

_WORD = np.dtype([("bytes", np.uint64)])
_SPREAD = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view(np.uint64)


@compiled
def write_eight(actions: int, mask: np.ndarray) -> None:
    """The lowest eight bits, in one store."""
    record_at(mask, _WORD)["bytes"] = _SPREAD[np.uint64(actions & 255)]


@compiled
def write_mask(actions: int, mask: np.ndarray) -> None:
    """For a mask of eight actions or more."""
    last = len(mask) - 8
    for first in range(0, last, 8):
        write_eight(actions >> first, mask[np.uint64(first) :])
    write_eight(actions >> last, mask[np.uint64(last) :])
