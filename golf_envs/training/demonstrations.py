"""Games played by a teacher, kept in parts so that a stopped run plays none of them again."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from golf_envs.agents.base import Agent
from golf_envs.agents.loading import make_agent
from golf_envs.agents.networks.weights import read_tensors, write_tensors
from golf_envs.core.game import take
from golf_envs.core.importing import load_object
from golf_envs.core.schemas import FormatVersion, Schema
from golf_envs.core.streams import derive_seed, move_keys
from golf_envs.envs.engine import WAIT, SingleAgentEngine, make_engine
from golf_envs.games.registry import describe
from golf_envs.training.config import Imitation
from golf_envs.training.opponents import seating
from golf_envs.training.stage import Stream, Trainee

_PART_EPISODES = 50

Demonstrations = dict[str, np.ndarray]
"""`observations`, `masks`, `returns` and `preferences` (higher is better), one row a move."""


class _Header(Schema):
    format: FormatVersion = 1
    teacher: str


def demonstration_parts(
    trainee: Trainee, imitation: Imitation
) -> Iterator[tuple[int, Demonstrations]]:
    """Each part, after the number of games played so far."""
    folder = trainee.folder.demonstrations
    folder.mkdir(exist_ok=True)
    size = round(_PART_EPISODES / imitation.share)  # About the same work at any `share`.
    for part, first in enumerate(range(0, imitation.episodes, size)):
        path, last = folder / f"{part:05}.safetensors", min(first + size, imitation.episodes)
        if not path.exists():
            made = _make_part(trainee, imitation, part, last - first)
            write_tensors(path, _Header(teacher=imitation.teacher), made)
        yield last, read_tensors(path, _Header)[1]


def joined(parts: list[Demonstrations]) -> Demonstrations:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _make_part(trainee: Trainee, imitation: Imitation, part: int, episodes: int) -> Demonstrations:
    config, game = trainee.config, trainee.game
    seed = derive_seed("training", config.seed, Stream.DEMONSTRATIONS, part)
    teacher = make_agent(imitation.teacher, game, seed)
    player = make_agent(imitation.player, game, seed) if imitation.player else teacher
    engine, generator = make_engine(config.game, **config.env), np.random.default_rng(seed)
    if names := config.opponents:
        engine.seat_opponents(seating(game, player, make_agent(names[part % len(names)], game)))
    batch = min(each.batch_limit or episodes for each in (teacher, player))
    soft, played = player is teacher and imitation.temperature > 0, []
    for start in range(0, episodes, batch):
        games = _play(engine, player, soft, seed, range(start, min(start + batch, episodes)))
        played.append(games if player is teacher else _ask(teacher, games, imitation, generator))
    return joined(played)


def _play(
    engine: SingleAgentEngine, player: Agent, soft: bool, seed: int, episodes: range
) -> Demonstrations:
    states = engine.game.start(seed, np.array(episodes))
    engine.sit_down(states)
    step, moves, rewards = engine.look(states), [], []
    while len(live := np.flatnonzero(~step.terminated)):
        observations, masks = step.observations[live], step.masks[live]
        keys = move_keys(take(states, live))
        preferences = _preferences(player, soft, observations, masks, keys)
        actions = np.full(len(states), WAIT)
        actions[live] = preferences.argmax(axis=1)
        engine.step(states, actions, step)
        moves.append((live, observations, masks, preferences))
        rewards.append(step.rewards.copy())
    to_come = np.cumsum(rewards[::-1], axis=0, dtype=np.float32)[::-1]
    return joined(
        [
            {"observations": seen, "masks": masks, "preferences": liked, "returns": due[live]}
            for (live, seen, masks, liked), due in zip(moves, to_come, strict=True)
        ]
    )


def _ask(
    teacher: Any, games: Demonstrations, imitation: Imitation, generator: np.random.Generator
) -> Demonstrations:
    """The teacher's view of a share of another player's choices."""
    observations, masks = games["observations"], games["masks"]
    draws = generator.random(len(masks)) / imitation.share
    if imitation.every_top:
        sample = load_object(str(describe(teacher.game).every_top))
        observations, masks, rows = sample(teacher.game, observations, masks, draws)
    else:
        rows = np.flatnonzero(draws < 1)
        observations, masks = observations[rows], masks[rows]
    choices = masks.sum(axis=1) > 1
    observations, masks = observations[choices], masks[choices]
    returns = games["returns"][rows[choices]]
    keys = generator.bit_generator.random_raw(len(rows))
    liked = _preferences(teacher, imitation.temperature > 0, observations, masks, keys)
    return {"observations": observations, "masks": masks, "preferences": liked, "returns": returns}


def _preferences(
    teacher: Any, soft: bool, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray
) -> np.ndarray:
    """Minus infinity for an action that the teacher would never take."""
    preferences = np.where(masks, np.float32(0), np.float32(-np.inf))
    rows = np.flatnonzero(masks.sum(axis=1) > 1)
    if len(rows) and soft:
        values = teacher.action_values(observations[rows], masks[rows])
        sign = -1 if getattr(teacher, "objective", None) == "score" else 1
        preferences[rows] = np.nan_to_num(sign * values, nan=-np.inf)
    elif len(rows):
        chosen = teacher.act(observations[rows], masks[rows], keys[rows])
        preferences[rows] += np.where(chosen[:, None] == np.arange(masks.shape[1]), 0, -np.inf)
    if np.isinf(preferences.max(axis=1)).any():
        raise ValueError(f"{teacher.name!r} chose an illegal action")
    return preferences
