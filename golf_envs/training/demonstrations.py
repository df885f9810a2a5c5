"""Games played by a teacher, kept in parts so that a stopped run plays none of them again."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from golf_envs.agents.answers import (
    action_values_of,
    as_actions,
    batch_limit,
    illegal_move,
    illegal_rows,
    in_batches,
)
from golf_envs.agents.base import Agent
from golf_envs.agents.loading import make_agent
from golf_envs.agents.networks.weights import read_tensors, write_tensors
from golf_envs.agents.seated import SeatedAgent, rollout
from golf_envs.core.game import Game, take, whole
from golf_envs.core.protocols import Teacher
from golf_envs.core.schemas import FormatVersion, Schema
from golf_envs.core.streams import derive_seed
from golf_envs.envs.engine import WAIT, SingleAgentEngine, make_engine
from golf_envs.evaluation.matches.habits import warn_if_ordered
from golf_envs.games.registry import plugin_of
from golf_envs.training.config import Imitation
from golf_envs.training.opponents import seating
from golf_envs.training.stage import Stream, Trainee

_PART_EPISODES = 50
_PART_DEALS = 16
_PER_DEAL = 5000

Demonstrations = dict[str, np.ndarray]
"""`observations`, `masks`, `returns` and `preferences` (higher is better), one row a move.

With `moves`, masks and preferences are of those moves, which a network can score, not of actions.
"""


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
    size, make = (_PART_DEALS, _label_part) if imitation.is_exact else (size, _make_part)
    for part, first in enumerate(range(0, imitation.episodes, size)):
        path, last = folder / f"{part:05}.safetensors", min(first + size, imitation.episodes)
        if not path.exists():
            made = make(trainee, imitation, part, last - first)
            write_tensors(path, _Header(teacher=imitation.teacher), made)
        yield last, read_tensors(path, _Header)[1]


def joined(parts: list[Demonstrations]) -> Demonstrations:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _teacher_of(game: Game) -> Teacher[Any]:
    teacher = plugin_of(game).teacher()
    assert teacher, "the config has been checked"
    return teacher


def _label_part(trainee: Trainee, imitation: Imitation, part: int, deals: int) -> Demonstrations:
    return _teacher_of(trainee.game).exact_demonstrations(
        trainee.game,
        trainee.config.labelled_deals[part * _PART_DEALS :][:deals],
        per_deal=imitation.per_deal or _PER_DEAL,
        after_draws=imitation.after_draws or 0,
        runs=imitation.runs or 0,
        player=imitation.player,
        seed=trainee.config.seed,
        jobs=trainee.config.threads,
        progress=lambda done, total: None,
    )


def _make_part(trainee: Trainee, imitation: Imitation, part: int, episodes: int) -> Demonstrations:
    config, game = trainee.config, trainee.game
    seed = derive_seed("training", config.seed, Stream.DEMONSTRATIONS, part)
    teacher = make_agent(imitation.teacher, game, seed)
    player = make_agent(imitation.player, game, seed) if imitation.player else teacher
    engine, generator = make_engine(config.game, **config.env), np.random.default_rng(seed)
    if others := trainee.opponents.fixed:
        engine.seat_opponents(seating(game, player, others[part % len(others)]))
    batch = min(episodes, batch_limit(teacher), batch_limit(player))
    if part == 0 and (batch > 1 or player is not teacher):
        warn_if_ordered(game, teacher)
    soft, played = player is teacher and imitation.temperature > 0, []
    asked = SeatedAgent(teacher, game, batch).agent
    for start in range(0, episodes, batch):
        states = game.start(seed, np.arange(start, min(start + batch, episodes)))
        games = _play(engine, SeatedAgent(player, game, len(states)), soft, states, asked.game)
        views = games.pop("views")
        if player is not teacher:
            games = _ask(asked, game, views, games, imitation, generator)
        played.append(games)
    return joined(played)


def _play(
    engine: SingleAgentEngine, player: SeatedAgent, soft: bool, states: np.ndarray, view: Game
) -> Demonstrations:
    """Also gives `views`, the observations in the form of `view`."""
    engine.sit_down(states)
    step, moves, rewards = engine.look(states), [], []

    def choose(now: np.ndarray, live: np.ndarray) -> np.ndarray:
        masks = step.masks[live]
        seen, views = (each.observe(now, engine.seats(now))[0] for each in (engine.game, view))
        if soft:
            preferences = _values(player.agent, views, masks)
        else:
            chosen, asks = masks.argmax(axis=1), np.flatnonzero(masks.sum(axis=1) > 1)
            if player.memory is not None or batch_limit(player.agent) == 1:  # It may count turns.
                asks = np.flatnonzero(~now["over"])
            chosen[asks] = player.act(take(now, asks), live[asks])
            preferences = _only(chosen, masks)
        move = {"observations": seen, "views": views, "masks": masks, "preferences": preferences}
        moves.append((live, move))
        return preferences.argmax(axis=1)

    for live, now, chosen in rollout(states, [choose]):
        actions = np.full(len(states), WAIT)  # The engine's opponents remember by row.
        actions[live] = chosen
        engine.step(states, actions, step)
        whole(now)[:] = whole(states)[live]
        rewards.append(step.rewards.copy())
    to_come = np.cumsum(rewards[::-1], axis=0, dtype=np.float32)[::-1]
    return joined(
        [move | {"returns": due[live]} for (live, move), due in zip(moves, to_come, strict=True)]
    )


def _ask(
    teacher: Agent,
    game: Game,
    views: np.ndarray,
    games: Demonstrations,
    imitation: Imitation,
    generator: np.random.Generator,
) -> Demonstrations:
    """The teacher's view of a share of another player's choices."""
    draws = generator.random(len(views)) / imitation.share
    if imitation.every_top:
        sample = _teacher_of(game).every_top
        views, masks, rows = sample(game, views, games["masks"], draws)
        seen = _in_form(game, views)
    else:
        rows = np.flatnonzero(draws < 1)
        views, masks, seen = views[rows], games["masks"][rows], games["observations"][rows]
    choices = masks.sum(axis=1) > 1
    views, masks, seen, rows = views[choices], masks[choices], seen[choices], rows[choices]
    if imitation.temperature or not len(rows):
        liked = _values(teacher, views, masks)
    else:
        keys = generator.bit_generator.random_raw(len(rows))
        chosen = in_batches(
            teacher,
            lambda *asked: as_actions(teacher, teacher.act(*asked), len(asked[0])),
            *(views, masks, keys),
        )
        for row in illegal_rows(chosen, masks):
            raise illegal_move(teacher, chosen[row], masks[row])
        liked = _only(chosen, masks)
    returns = games["returns"][rows]
    return {"observations": seen, "masks": masks, "preferences": liked, "returns": returns}


def _in_form(game: Game, codes: np.ndarray) -> np.ndarray:
    """Default observations that no state stands behind, in a form without history."""
    codes = codes.copy()
    if game.form.recall == "none":
        codes[:, game.layout.slices[str(game.counted_field)]] = 0
    return game.layout.floats(codes) if game.form.observation == "floats" else codes


def _values(teacher: Any, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """Minus infinity for an action that the teacher would never take."""
    preferences = np.where(masks, np.float32(0), np.float32(-np.inf))
    if len(rows := np.flatnonzero(masks.sum(axis=1) > 1)):
        values = action_values_of(teacher, observations[rows], masks[rows])
        sign = -1 if getattr(teacher, "objective", None) == "score" else 1
        preferences[rows] = np.nan_to_num(sign * values, nan=-np.inf)
    return preferences


def _only(chosen: np.ndarray, masks: np.ndarray) -> np.ndarray:
    taken = chosen[:, None] == np.arange(masks.shape[1])
    return np.where(taken, np.float32(0), np.float32(-np.inf))
