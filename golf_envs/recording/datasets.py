"""Minari datasets of an agent's play, for offline RL."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import gymnasium
import minari
import numpy as np
from filelock import FileLock, Timeout
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_dataset import parse_dataset_id
from minari.dataset.minari_storage import MinariStorage
from minari.namespace import create_namespace, list_local_namespaces
from minari.storage import get_dataset_path

from golf_envs.agents.base import Agent
from golf_envs.agents.functions import notes_in
from golf_envs.agents.loading import game_of
from golf_envs.agents.seated import SeatedAgent, rollout
from golf_envs.core.checks import shown, whole_number
from golf_envs.core.streams import MAX_SEED

FORMAT = 1
MAX_EPISODES = 10_000_000

_BATCH = 50
_DRAFT, _IN_USE = ".golf-envs-draft-", "in-use"
_EPISODE_OVERHEAD = 64_000
"""Bytes: more than twice what HDF5 spends on an episode beside its data."""


def dataset_id(name: str) -> str:
    """The name as Minari needs it, which is with a version: `-v0` unless it has one."""
    for candidate in (name, f"{name}-v0"):
        with suppress(ValueError, TypeError):  # Minari raises the second for a missing version.
            parse_dataset_id(candidate)
            return candidate
    raise ValueError(
        f"{shown(name)} cannot name a Minari dataset; use letters, digits, - and _, "
        "as in golf/greedy-v0"
    )


def write_dataset(
    name: str,
    env: gymnasium.Env,
    agent: Agent,
    episodes: int,
    seed: int = 0,
    progress: Callable[[float, float], None] = lambda done, total: None,
) -> minari.MinariDataset:
    """Play episodes into a new dataset in Minari's folder. It appears whole or not at all.

    Each step's mask is in `infos["action_mask"]`. Each episode's metadata has the `seed` and
    `options` with which `reset` deals it again. The dataset's metadata has the agent's `notes`.
    """
    name, seed = dataset_id(name), whole_number("seed", seed, 0, MAX_SEED)
    episodes = whole_number("episodes", episodes, 1, MAX_EPISODES)
    target, namespace = get_dataset_path(name), parse_dataset_id(name)[0]
    if target.exists():
        raise ValueError(
            f"the Minari dataset {name} already exists; choose another version, "
            f"or remove it with: minari delete {name}"
        )

    with _scratch_folder(get_dataset_path().resolve()) as scratch:
        draft = scratch / "dataset"
        draft.mkdir()
        _require_room(scratch / "trial", _EPISODE_OVERHEAD, target)
        storage = MinariStorage.new(
            draft / "data", env.observation_space, env.action_space, env.spec
        )
        storage.update_metadata(
            {
                "dataset_id": name,
                "minari_version": minari.__version__,
                "algorithm_name": agent.name,
                "description": f"{agent.name} at {agent.game.name}; masks: infos['action_mask'].",
                "requirements": [f"golf-envs>={version('golf-envs')}"],
                "golf_envs_format": FORMAT,
                "notes": list(notes_in(agent, game_of(env))),
                "action_names": list(agent.game.action_names),
            }
        )
        for start in range(0, episodes, _BATCH):
            end = min(start + _BATCH, episodes)
            batch = [_play_episode(env, agent, seed, episode) for episode in range(start, end)]
            size = sum(
                _EPISODE_OVERHEAD + 4 * np.asarray(each.observations).nbytes for each in batch
            )
            _require_room(draft / "data" / "main_data.hdf5", size, target)
            storage.update_episodes(batch)
            progress(end, episodes)
        if namespace and namespace not in list_local_namespaces():
            create_namespace(namespace)
        draft.rename(target)
    return minari.load_dataset(name)


@contextmanager
def _scratch_folder(root: Path) -> Iterator[Path]:
    """Hidden, since Minari's listings pass over such folders. Those of killed runs are removed."""
    for lock in root.glob(f"{_DRAFT}*/{_IN_USE}"):
        with suppress(Timeout, OSError):
            with FileLock(lock, blocking=False):
                pass
            shutil.rmtree(lock.parent)
    with (
        tempfile.TemporaryDirectory(prefix=_DRAFT, dir=root) as scratch,
        FileLock(Path(scratch, _IN_USE)),
    ):
        yield Path(scratch)


def _require_room(file: Path, size: int, dataset: Path) -> None:
    """Grow the file and cut it back: HDF5 crashes the process if a write of its own fails."""
    try:
        with file.open("ab") as opened:
            length = opened.tell()
            opened.write(bytes(size))
            opened.truncate(length)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(dataset)) from None


def _play_episode(env: gymnasium.Env, agent: Agent, seed: int, episode: int) -> EpisodeBuffer:
    options = {"episode": episode}
    observation, info = env.reset(seed=seed, options=options)
    observations, infos, actions, rewards = [observation], [info], [], []
    table: Any = env.unwrapped
    # The agent is shown the state itself, so nothing that it does can alter what is recorded.
    policy = SeatedAgent(agent, table.game, 1).act
    if table._states["over"][0]:  # The hole ended before its turn, and it can only pass.
        policy = lambda states, rows: info["action_mask"].argmax(keepdims=True)  # noqa: E731
    for _, states, chosen in rollout(table._states.copy(), [policy]):
        action = int(chosen[0])
        observation, reward, terminated, truncated, info = env.step(action)
        if info["illegal_action"]:
            raise ValueError(f"a wrapper turned action {action} into an illegal one; leave it out")
        observations.append(observation)
        infos.append(info)
        actions.append(action)
        rewards.append(reward)
        states[:], states["over"] = table._states, terminated or truncated
    return EpisodeBuffer(
        id=episode,
        seed=seed,
        options=options,
        observations=observations,
        actions=actions,
        rewards=rewards,
        terminations=[False] * (len(actions) - 1) + [terminated],
        truncations=[False] * (len(actions) - 1) + [truncated],
        infos={key: np.array([each[key] for each in infos]) for key in info},
    )
