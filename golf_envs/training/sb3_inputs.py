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

WAY_OUT = (
    "write an agent that makes the model's inputs, or pass model.policy to measure it on the "
    "env's own observations regardless"
)


@dataclass(frozen=True)
class Normalisation:
    """What a `VecNormalize` does to observations. Once loaded, it cannot itself go to a worker."""

    moments: Any
    """A running mean and variance, or a dict of them."""
    epsilon: float
    limit: float

    @property
    def count(self) -> float:
        moments = self.moments.values() if isinstance(self.moments, dict) else [self.moments]
        return min(each.count for each in moments)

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
    space: Any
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
    def shape(self) -> tuple[int, ...]:
        return self.space.shape

    @property
    def normalises_frames(self) -> bool:
        """Whether the statistics were taken before stacking, which their shape tells."""
        if self.statistics is None or self.frames == 1:
            return False
        return self.statistics.moments.mean.shape == (prod(self.shape) // self.frames,)

    @property
    def statistics_fit(self) -> bool:
        if self.statistics is None:
            return True
        moments = self.statistics.moments
        if self.key or isinstance(moments, dict):
            return isinstance(moments, dict) and moments.keys() <= {self.key, "action_mask"}
        return self.normalises_frames or moments.mean.shape == self.shape

    @property
    def memory_size(self) -> int:
        """The last stack, and a mark that there has been one."""
        return prod(self.shape) + 1 if self.frames > 1 else 0

    def of(
        self, observations: np.ndarray, masks: np.ndarray, memory: np.ndarray
    ) -> tuple[Any, np.ndarray]:
        """What the model takes, and the frames to remember."""
        rows, statistics = len(masks), self.statistics
        inputs: Any = self.frame(observations)
        if self.frames > 1:
            if statistics and self.normalises_frames:
                # `VecFrameStack` has its space's type, so it cuts these to integers if that does.
                inputs, statistics = statistics.of(inputs).astype(self.space.dtype), None
            earlier = memory[:, inputs.shape[1] : -1]
            if self.repeats_first:
                earlier = np.where(memory[:, -1:], earlier, np.tile(inputs, self.frames - 1))
            memory = np.hstack([earlier, inputs, np.ones((rows, 1))], dtype=np.float32)
            inputs = memory[:, :-1]
        inputs = inputs.reshape(rows, *self.shape)
        if self.key is not None:
            inputs = {self.key: inputs, "action_mask": masks}
        return statistics.of(inputs) if statistics else inputs, memory

    def frame(self, observations: np.ndarray) -> np.ndarray:
        if not self.one_hot:
            return observations
        counts = self.game.layout.counts.astype(int)
        frame = np.zeros((len(observations), counts.sum()), np.float32)
        np.put_along_axis(frame, observations + counts.cumsum() - counts, 1, axis=1)
        return frame

    def codes_in(self, inputs: np.ndarray) -> np.ndarray | None:
        """Of the frames in inputs that were not normalised. None if the game never gives them."""
        with suppress(ValueError):
            frames = inputs.reshape(-1, prod(self.shape) // self.frames)
            frames = frames[frames.any(axis=1)]  # The rest are padding.
            if self.one_hot:
                counts = self.game.layout.counts.astype(int)
                places = np.nonzero(frames == 1)[1].reshape(len(frames), len(counts))
                frames = places - (counts.cumsum() - counts)
            codes = self.game.codes_of(frames)
            if self.game.form.recall != "none" or not self.has_counts(codes):
                return codes
        return None

    def has_counts(self, codes: np.ndarray) -> bool:
        counted = self.game.counted_field
        return counted is None or bool(codes[:, self.game.layout.slices[counted]].any())


def find_inputs(
    space: Space, game: Game, chosen: dict[str, str], statistics: Normalisation | None
) -> list[ModelInputs]:
    """Every way to fill the space: the fewest frames first, and then the env's own recall."""
    key = None
    if isinstance(space, spaces.Dict) and len(space) == 2 and "action_mask" in space.spaces:
        key = next(name for name in space.spaces if name != "action_mask")
    seen = space if key is None else space[key]  # type: ignore[index]
    shape = seen.shape or ()
    found = [
        ModelInputs(view, seen, frames, one_hot, key, statistics, repeats_first=len(shape) == 2)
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
    if not (found := [each for each in found if each.statistics_fit]):
        raise ValueError(f"vec_normalize has statistics that do not fit the shape {shape}")
    return sorted(found, key=lambda each: each.frames)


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
    highest = {False: np.ones(spaces.flatdim(own))}
    if view.form.observation == "codes":
        highest = {True: highest[False], False: view.layout.counts - 1}
    for one_hot, high in highest.items():
        frames, is_flat = prod(space.shape) // len(high), len(space.shape) == 1
        fits = (is_flat or space.shape[-1] == len(high)) and not space.low.any()
        if fits and np.array_equal(space.high.ravel(), np.tile(high, frames)):
            yield frames, one_hot
