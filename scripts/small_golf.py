"""Measure the figures of the tiny Golf in docs/golf.md. It takes about a CPU minute."""

import time
from collections import defaultdict
from typing import Any

import gymnasium as gym
import numpy as np

import golf_envs

TINY = {"columns": 2, "depth": 1, "stock_size": 2}


def q_learning(size: dict[str, Any], steps: int, envs: int = 1024) -> dict[bytes, int]:
    """The best action for each observation, learned in a table from uniformly random play."""
    env = gym.make_vec("golf_envs:GolfSolitaire-v0", envs, autoreset_mode="SameStep", **size)
    rows: dict[bytes, int] = defaultdict(lambda: len(rows))
    values, visits = np.full((2**20, 8), -1.0), np.zeros((2**20, 8))
    generator = np.random.default_rng(0)

    def rows_of(observations: np.ndarray) -> np.ndarray:
        keys = observations.astype(np.int8).view(f"V{observations.shape[1]}").ravel().tolist()
        return np.array([rows[key] for key in keys])

    observations, info = env.reset(seed=0)
    here = rows_of(observations)
    for _ in range(steps // envs):
        actions = (generator.random((envs, 8)) * info["action_mask"]).argmax(axis=1)
        observations, rewards, ended, _, info = env.step(actions)
        after, pairs = rows_of(observations), (here, actions)
        target = rewards + values[after].max(axis=1).clip(0) * ~ended
        visits[pairs] += 1
        values[pairs] += (target - values[pairs]) / visits[pairs] ** 0.7
        here = after
    return {key: int(values[row].argmax()) for key, row in rows.items() if visits[row].any()}


def report(size: dict[str, Any], agents: dict) -> None:
    """The optimum is a quick agent's score on many deals, less its regret on a few."""
    many = golf_envs.evaluate("king_aware", episodes=400_000, bound_episodes=0, **size)
    few = golf_envs.evaluate(agents, episodes=3000, regret=True, seed=1, **size)
    score, regret = many["king_aware"], few["king_aware"].regret
    assert score.ci95 and regret and regret.ci95
    margin = np.hypot(score.ci95[1] - score.mean, regret.ci95[1] - regret.mean)
    print(f"{few}\n\nThe optimum is {score.mean - regret.mean:.3f} ± {margin:.3f}\n")


def main() -> None:
    start = time.process_time()
    table = q_learning(TINY, steps=10_000_000)
    print(f"Q-learning met {len(table):,} positions in {time.process_time() - start:.0f} CPU s\n")

    def tabular(observation: np.ndarray, mask: np.ndarray) -> int:
        return table.get(observation.astype(np.int8).tobytes(), int(np.flatnonzero(mask)[-1]))

    quick = {name: name for name in ("random", "greedy", "king_aware")}
    report(TINY, quick | {"tabular": tabular})


if __name__ == "__main__":
    main()
