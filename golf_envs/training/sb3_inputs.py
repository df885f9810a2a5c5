"""From a model's observation space to the form that it was trained on, and its wrappers' work."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from golf_envs.agents.seated import in_form
from golf_envs.core.checks import shown
from golf_envs.core.game import Form, Game


@dataclass(frozen=True)
class Normalisation:
    """What a `VecNormalize` does to observations. Once loaded, it cannot itself go to a worker."""

    moments: Any
    """A running mean and variance, or a dict of them."""
    epsilon: float
    limit: float

    def of(self, inputs: Any, moments: Any = None) -> Any:
        moments = moments or self.moments
        if isinstance(moments, dict):
            return inputs | {key: self.of(inputs[key], moments[key]) for key in moments}
        scaled = (inputs - moments.mean) / np.sqrt(moments.var + self.epsilon)
        return scaled.clip(-self.limit, self.limit).astype(np.float32)


@dataclass(frozen=True)
class ModelInputs:
    game: Game
    """In the model's form."""
    shape: tuple[int, ...]
    """Of the array that the model takes."""
    frames: int = 1
    one_hot: bool = False
    """As Gymnasium's `FlattenObservation` makes of codes."""
    key: str | None = None
    """The observation's key, under `MaskInObservation`."""
    statistics: Normalisation | None = None
    repeats_first: bool = False
    """`FrameStackObservation` starts with copies of the first frame, `VecFrameStack` with zeros."""

    @property
    def memory_size(self) -> int:
        """The last stack, and a mark that there has been one."""
        return prod(self.shape) + 1 if self.frames > 1 else 0

    def of(
        self, observations: np.ndarray, masks: np.ndarray, memory: np.ndarray
    ) -> tuple[Any, np.ndarray]:
        """What the model takes, and the frames to remember."""
        rows, inputs = len(masks), observations
        if self.one_hot:
            counts = self.game.layout.counts.astype(int)
            inputs = np.zeros((rows, counts.sum()), np.float32)
            np.put_along_axis(inputs, observations + counts.cumsum() - counts, 1, axis=1)
        if self.frames > 1:
            frame = self._normalised(inputs)
            earlier = memory[:, frame.shape[1] : -1]
            if self.repeats_first:
                earlier = np.where(memory[:, -1:], earlier, np.tile(frame, self.frames - 1))
            memory = np.hstack([earlier, frame, np.ones((rows, 1))], dtype=np.float32)
            inputs = memory[:, :-1].reshape(rows, *self.shape)
        if self.key is None:
            return self._normalised(inputs), memory
        return self._normalised({self.key: inputs, "action_mask": masks}), memory

    def _normalised(self, inputs: Any) -> Any:
        """The statistics' shape tells whether they were taken before stacking or after."""
        if self.statistics is None:
            return inputs
        applies = self.key or inputs.shape[1:] == self.statistics.moments.mean.shape
        return self.statistics.of(inputs) if applies else inputs


def find_inputs(
    space: Space, game: Game, chosen: dict[str, str], statistics: Normalisation | None
) -> ModelInputs:
    """The spaces of `recall="none"` and `"counts"` are alike, so the env's recall decides."""
    key = None
    if isinstance(space, spaces.Dict) and len(space) == 2 and "action_mask" in space.spaces:
        key = next(name for name in space.spaces if name != "action_mask")
    seen = space if key is None else space[key]  # type: ignore[index]
    shape = seen.shape or ()
    found = [
        ModelInputs(view, shape, frames, one_hot, key, statistics, repeats_first=len(shape) == 2)
        for view in _views(game, chosen)
        for frames, one_hot in _ways_to(seen, view)
        if frames == 1 or key is None
    ]
    if not found:
        asked = "".join(f" with {name}={value!r}" for name, value in chosen.items())
        raise ValueError(
            f"this model takes observations in {shown(seen)}, which no form "
            f"of this env{asked} gives, stacked or not; give the env the options that it was "
            "trained with, or write an agent that makes the model's inputs"
        )
    inputs = min(found, key=lambda each: each.frames)
    if statistics is not None and key is None:
        fitting = (shape, (prod(shape) // inputs.frames,))
        if statistics.moments.mean.shape not in fitting:
            raise ValueError(f"vec_normalize has statistics that do not fit the shape {shape}")
    return inputs


def _views(game: Game, chosen: dict[str, str]) -> Iterator[Game]:
    own = in_form(game, game.form._replace(**chosen))
    for recall in [own.form.recall] + ["counts", "history"] * ("recall" not in chosen):
        for observation in (
            [own.form.observation] if "observation" in chosen else ["codes", "floats"]
        ):
            with suppress(ValueError):  # Not every game has every form.
                yield in_form(game, Form(observation, recall))


def _ways_to(space: Space, view: Game) -> Iterator[tuple[int, bool]]:
    """The frames, and whether codes are one-hot, with which the view fills the space."""
    own = view.observation_space()
    if not isinstance(space, spaces.Box):
        if space == own:
            yield 1, False
        return
    if space.low.any() or (space.high != 1).any():  # Some wrapper has rescaled it.
        return
    size = spaces.flatdim(own)
    if space.shape[-1:] == (size,) or (len(space.shape) == 1 and space.shape[0] % size == 0):
        yield prod(space.shape) // size, view.form.observation == "codes"
