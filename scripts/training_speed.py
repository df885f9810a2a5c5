"""Training speed, native and on DummyVecEnv: python scripts/training_speed.py golf_quick"""

import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer
from scipy import stats
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecEnvWrapper

from golf_envs.training.config_files import find_config, open_config
from golf_envs.training.reinforcement import measured_update
from golf_envs.training.run_folder import RunFolder
from golf_envs.training.stage import Trainee

ENV_IDS = {"golf": "golf_envs:GolfSolitaire-v0", "kargo": "golf_envs:Kargo-v0"}


class Timed(VecEnvWrapper):
    """Adds up the time spent stepping and fetching masks."""

    seconds = 0.0

    def _timed(self, call: Any, *arguments: Any, **keywords: Any) -> Any:
        start = time.perf_counter()
        result = call(*arguments, **keywords)
        self.seconds += time.perf_counter() - start
        return result

    def reset(self) -> Any:
        return self.venv.reset()

    def step_async(self, actions: np.ndarray) -> None:
        self._timed(self.venv.step_async, actions)

    def step_wait(self) -> Any:
        return self._timed(self.venv.step_wait)

    def env_method(self, *arguments: Any, **keywords: Any) -> Any:
        return self._timed(self.venv.env_method, *arguments, **keywords)


def main(names: list[str], rollouts: int = 8) -> None:
    """The two take a rollout and its update in turn. Kargo's opponent is `heuristic`."""
    torch.set_num_threads(1)
    print(
        "| config | native | env's share | `DummyVecEnv` | env's share |\n| --- |" + " ---: |" * 4
    )
    for name in names:
        config = open_config(find_config(name))
        assert config.ppo
        native, watched = (
            Trainee(RunFolder(Path(), config)).env,
            ("score", "is_success", "illegal_action"),
        )
        dummy = make_vec_env(
            ENV_IDS[config.game],
            config.ppo.n_envs,
            env_kwargs=config.env,
            monitor_kwargs={"info_keywords": watched},
        )
        envs = [Timed(native), Timed(dummy)]
        models = [Trainee(RunFolder(Path(), config)).model for _ in envs]
        for model, env in zip(models, envs, strict=True):
            model.set_env(env)
            measured_update(model, config.ppo)
            env.seconds = 0.0
        speeds = np.array(
            [
                [measured_update(model, config.ppo)["time/steps_per_second"] for model in models]
                for _ in range(rollouts)
            ]
        )
        cells = [f"`{name}`"]
        for env, column in zip(envs, speeds.T, strict=True):
            margin = stats.sem(column) * stats.t.isf(0.025, rollouts - 1)
            seconds = (config.ppo.n_envs * config.ppo.n_steps / column).sum()
            cells += [
                f"{round(column.mean(), -2):,.0f} ± {round(margin, -2):,.0f}",
                f"{env.seconds / seconds:.1%}",
            ]
        print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    typer.run(main)
