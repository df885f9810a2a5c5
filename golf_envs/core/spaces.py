"""The space of an observation in codes. Saved SB3 models name this module, so it must not move."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium.spaces import MultiDiscrete


class _Counts(np.ndarray):
    """SB3 sizes a network by `sum(space.nvec)`, and torch's LSTM takes no NumPy integer."""

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tolist()) if self.ndim == 1 else super().__iter__()

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from the counts is a plain array."""
        return array[()] if array.ndim == 0 else np.asarray(array)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def codes_space(counts: np.ndarray) -> "MultiDiscrete[np.int16]":
    space = MultiDiscrete(counts, dtype=np.int16)
    space.nvec = space.nvec.view(_Counts)
    return space
