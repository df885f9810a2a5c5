"""Steps a second, ours beside other envs: python scripts/speed.py

Each pair is timed in turn in this process, and only `step` is on the clock (with `last`, or the
observation and mask, where those are separate calls). Play is random and legal. The peers that
are not installed are left out: pip install open_spiel rlcard
"""

import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import gymnasium as gym
import numpy as np
import pettingzoo
import typer
from scipy import stats

import golf_envs

GOLF, KARGO, CARTPOLE = "GolfSolitaire-v0", "Kargo-v0", "CartPole-v1"
BATCHES = (1, 16, 1024, 16_384, 2**20)

Stepper = Callable[[], tuple[int, float]]
"""Takes one step, and returns the env steps that this made and the seconds on the clock."""

clock = time.perf_counter
generator = np.random.default_rng(0)


def any_of(legal: Any) -> int:
    return int(legal[int(generator.random() * len(legal))])


def vector(env_id: str, size: int, **options: Any) -> Stepper:
    env: Any = gym.make_vec(env_id, size, "vector_entry_point", **options)
    observations, info = env.reset(seed=0)
    agent = None if env_id == CARTPOLE else golf_envs.make_agent("random", env)

    def step() -> tuple[int, float]:
        nonlocal observations, info
        if agent is None:
            actions = generator.integers(2, size=size)
        else:
            actions = agent.choose(
                observations, info["action_mask"], generator.bit_generator.random_raw(size)
            )
        start = clock()
        observations, _, _, _, info = env.step(actions)
        return size, clock() - start

    return step


def single(env_id: str) -> Stepper:
    env = gym.make(env_id)
    _, info = env.reset(seed=0)

    def step() -> tuple[int, float]:
        nonlocal info
        action = any_of((0, 1) if env_id == CARTPOLE else info["action_mask"].nonzero()[0])
        start = clock()
        _, _, terminated, truncated, info = env.step(action)
        seconds = clock() - start
        if terminated or truncated:
            _, info = env.reset()
        return 1, seconds

    return step


def turn_based(env: Any) -> Stepper:
    env.reset(seed=0)

    def step() -> tuple[int, float]:
        if env.terminations[env.agent_selection]:
            env.reset()
        start = clock()
        mask = env.last()[0]["action_mask"]
        seconds = clock() - start
        action = any_of(mask.nonzero()[0])
        start = clock()
        env.step(action)
        return 1, seconds + clock() - start

    return step


def open_spiel() -> Stepper:
    import pyspiel

    game = pyspiel.load_game("crazy_eights")
    state = game.new_initial_state()

    def step() -> tuple[int, float]:
        nonlocal state
        while state.is_terminal() or state.is_chance_node():  # Its deals and draws go untimed.
            if state.is_terminal():
                state = game.new_initial_state()
            state.apply_action(any_of(state.legal_actions()))
        action = any_of(state.legal_actions())
        start = clock()
        state.observation_tensor()
        state.legal_actions_mask()
        state.apply_action(action)
        return 1, clock() - start

    return step


def rlcard_uno() -> Stepper:
    import rlcard

    env = rlcard.make("uno", {"seed": 0})
    state, _ = env.reset()

    def step() -> tuple[int, float]:
        nonlocal state
        if env.is_over():
            state, _ = env.reset()
        action = any_of(list(state["legal_actions"]))
        start = clock()
        state, _ = env.step(action)
        return 1, clock() - start

    return step


def rates(steppers: list[Stepper], rounds: int, seconds: float) -> np.ndarray:
    """Steps a second, one row a round. A round before them warms up, and spreads the games out."""
    table = np.empty((rounds + 1, len(steppers)))
    for row in range(rounds + 1):
        for index, step in enumerate(steppers):
            timed: list[tuple[int, float]] = []
            end = clock() + seconds
            while clock() < end or len(timed) < (5 if row else 30):
                timed.append(step())
            steps, spent = np.sum(timed, axis=0)
            table[row, index] = steps / spent
    return table[1:]


def shown(values: np.ndarray, scale: float = 1.0, digits: int = 2) -> str:
    margin = stats.sem(values) * stats.t.isf(0.025, len(values) - 1)
    return f"{values.mean() / scale:,.{digits}f} ± {margin / scale:,.{digits}f}"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row("---", *["---:"] * (len(cells) - 1))


def print_batches(time_all: Callable[[list[Stepper]], np.ndarray], sizes: list[int]) -> None:
    print_heading("envs", "CartPole", "Golf", "Kargo", "Golf / CartPole", "Kargo / CartPole")
    for size in sizes:
        peer, golf, kargo = time_all([vector(each, size) for each in (CARTPOLE, GOLF, KARGO)]).T
        millions = [shown(each, 1e6, 2 if size > 1 else 3) for each in (peer, golf, kargo)]
        print_row(f"{size:,}", *millions, shown(golf / peer), shown(kargo / peer))


def print_singles(time_all: Callable[[list[Stepper]], np.ndarray]) -> None:
    steppers = {
        "`GolfSolitaire-v0`": single(GOLF),
        "`Kargo-v0`, against `heuristic`": single(KARGO),
        "`KargoAEC`": turn_based(golf_envs.KargoAEC()),
        "`GolfMatchAEC`": turn_based(golf_envs.GolfMatchAEC()),
        "Gymnasium `CartPole-v1`": single(CARTPOLE),
        "PettingZoo `connect_four_v3`": turn_based(
            pettingzoo.make("aec", "classic/connect_four-v3")
        ),
    }
    if find_spec("pyspiel"):
        steppers["OpenSpiel `crazy_eights`"] = open_spiel()
    if find_spec("rlcard"):
        steppers["RLCard `uno`"] = rlcard_uno()
    table = time_all(list(steppers.values()))
    print_heading("one env", "thousand steps a second", "/ CartPole")
    for name, column in zip(steppers, table.T, strict=True):
        print_row(name, shown(column, 1e3, 0), shown(column / table[:, 4]))


def print_threads(time_all: Callable[[list[Stepper]], np.ndarray]) -> None:
    print_heading("envs", "Golf, two threads / one", "Kargo, two threads / one")
    for size in (16_384, 2**18):
        pairs = (
            time_all([vector(env_id, size, threads=threads) for threads in (1, 2)]).T
            for env_id in (GOLF, KARGO)
        )
        print_row(f"{size:,}", *(shown(two / one) for one, two in pairs))


def print_memory() -> None:
    print_heading("bytes an env", "state", "what a step returns")
    for env_id in (CARTPOLE, GOLF, KARGO):
        env: Any = gym.make_vec(env_id, 1024, "vector_entry_point")
        env.reset(seed=0)
        *arrays, info = env.step(np.zeros(1024, int) + (7 if env_id == GOLF else 0))
        held = env.state.nbytes + env.steps.nbytes if env_id == CARTPOLE else len(env.get_state())
        returned = sum(each.nbytes for each in (*arrays, *info.values()))
        print_row(f"`{env_id}`", str(held // 1024), str(returned // 1024))


def main(
    rounds: int = 10,
    seconds: float = 0.2,
    batch: list[int] = BATCHES,  # type: ignore[assignment]
    only_batches: bool = False,
) -> None:
    """Print Markdown tables. Rates are means over the rounds, with 95% intervals."""
    time_all = partial(rates, rounds=rounds, seconds=seconds)
    print("Vector envs, in million steps a second:")
    print_batches(time_all, batch)
    if not only_batches:
        print_singles(time_all)
        print_threads(time_all)
        print_memory()


if __name__ == "__main__":
    typer.run(main)
