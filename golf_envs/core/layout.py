"""One table of named fields gives an observation its space, record type, decoder and docs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from gymnasium.spaces import MultiDiscrete

from golf_envs.core.checks import shown
from golf_envs.core.jit import kernel


@dataclass(frozen=True)
class Field:
    name: str
    shape: tuple[int, ...]
    highest: int
    meaning: str
    unit: int = 1
    """What `decode` multiplies by: distances are stored in tens of yards."""


class Fields(dict[str, Any]):
    """A decoded observation. `fields.top` and `fields["top"]` are the same."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"no field {name!r}; the fields are {', '.join(self)}")
        return self[name]


def split_mask(observation: Any) -> tuple[Any, Any]:
    """An observation and its mask, from a dict of the two. A bare observation has None."""
    if not isinstance(observation, Mapping):
        return observation, None
    names = [name for name in observation if name != "action_mask"]
    if "observation" not in names and len(names) != 1:
        raise ValueError(f"expected the keys 'observation' and 'action_mask', not {shown(names)}")
    return observation.get("observation", observation[names[0]]), observation.get("action_mask")


@kernel
def _within(observations: np.ndarray, counts: np.ndarray) -> bool:
    outside = False
    for row in range(len(observations)):
        for index in range(len(counts)):
            outside |= np.uint16(observations[row, index]) >= counts[index]
    return not outside


class Layout:
    """A flat int16 array, cut into fields."""

    def __init__(self, fields: Iterable[Field]) -> None:
        self.fields = tuple(fields)
        self.record = np.dtype([(field.name, np.int16, field.shape) for field in self.fields])
        sizes = [prod(field.shape) for field in self.fields]
        self.counts = np.repeat([field.highest + 1 for field in self.fields], sizes).astype("u2")
        self.size = len(self.counts)
        ends = np.cumsum(sizes).tolist()
        self.slices = {
            field.name: slice(end - size, end)
            for field, size, end in zip(self.fields, sizes, ends, strict=True)
        }

    def space(self) -> "MultiDiscrete[np.int16]":
        return MultiDiscrete(self.counts, dtype=np.int16)

    def checked(self, observations: Any) -> np.ndarray:
        """One observation or a batch, as a contiguous int16 batch that lies inside the space."""
        given = np.asarray(observations)
        if given.dtype.kind not in "iuf":
            raise TypeError(f"an observation is an array of whole numbers, not of {given.dtype}")
        if given.ndim not in (1, 2) or given.shape[-1] != self.size:
            raise ValueError(
                f"expected an observation of shape ({self.size},) or (n, {self.size}), not "
                f"{given.shape}; is it from another game, or an env with other options?"
            )
        given = given.reshape(-1, self.size)
        with np.errstate(invalid="ignore"):
            batch = np.require(given, np.int16, ("C", "A", "W"))
        if not _within(batch, self.counts) or (given.dtype != np.int16 and (batch != given).any()):
            row, index = np.argwhere((batch < 0) | (batch >= self.counts) | (batch != given))[0]
            name = next(name for name, span in self.slices.items() if index < span.stop)
            raise ValueError(
                f"observation {row} has {given[row, index]} at index {index} ({name}), "
                f"which takes 0 to {self.counts[index] - 1}"
            )
        return batch

    def records(self, batch: np.ndarray) -> np.ndarray:
        """A checked batch as one record a row, sharing its memory."""
        return batch.view(self.record)[:, 0]

    def decode(self, observations: Any) -> Fields:
        """Named fields. A batch gives each field a leading axis."""
        observations, _ = split_mask(observations)
        batch = self.checked(observations)
        single = np.ndim(observations) == 1
        decoded = Fields()
        for field in self.fields:
            values = batch[:, self.slices[field.name]].reshape(-1, *field.shape) * field.unit
            decoded[field.name] = (
                (values[0] if field.shape else int(values[0])) if single else values
            )
        return decoded
