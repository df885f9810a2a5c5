"""What a stage of training is given, and what it reports.

A stage goes on from `run_state`, and yields wherever the run can be saved and left.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from stable_baselines3.common.utils import set_random_seed

from golf_envs.core.streams import derive_seed
from golf_envs.envs.vector import VectorEnv
from golf_envs.training.checkpoints import RunState
from golf_envs.training.opponents import Opponents
from golf_envs.training.policy_agents import policy_agent
from golf_envs.training.run_folder import RunFolder
from golf_envs.training.vec_env import TrainingEnv

Stream = IntEnum("Stream", "WEIGHTS DEMONSTRATIONS EPOCHS DEALS ROLLOUTS", start=0)
"""Each use of the run's seed has a stream of its own."""


class Update(NamedTuple):
    """Where a stage stands after a piece of work."""

    stage: str
    done: int
    total: int
    mean: float | None = None
    """The validation result, which the trainer fills in if the stage set `validate`."""
    metrics: dict[str, float] | None = None
    validate: bool = False


class Trainee:
    """The model in training, its envs and opponents, and how far it has got."""

    def __init__(self, folder: RunFolder, opponents: Sequence[Any] = ()) -> None:
        """`opponents` are agents of any kind, in place of the config's."""
        self.folder, self.config, self.run_state = folder, folder.config, RunState()
        config, algorithm = self.config, self.config.model
        self.fixed_opponents = list(opponents or config.opponents or ())
        self.seed(Stream.WEIGHTS)
        # The tables of a group share their opponent.
        groups = config.self_play.groups if config.self_play else len(self.fixed_opponents) or 1
        sizes = map(len, np.array_split(range(algorithm.n_envs), min(groups, algorithm.n_envs)))
        self.env = TrainingEnv(*(VectorEnv(size, game=config.game, **config.env) for size in sizes))
        self.game = self.env.game
        policy, arguments = config.recipe(self.game)
        self.model = algorithm.build(
            policy=policy, env=self.env, policy_kwargs=arguments, device=config.device
        )
        self.policy = self.model.policy
        self.agent = policy_agent(self.game, self.policy)
        self.opponents = Opponents(config, self.agent, self.fixed_opponents)

    def seed(self, *stream: int) -> np.random.Generator:
        """Seed everything afresh, so that no random state needs saving."""
        seed = derive_seed("training", self.config.seed, *stream)
        set_random_seed(seed % 2**32)
        return np.random.default_rng(seed)
