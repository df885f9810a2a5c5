"""Steps a second, ours beside other envs: python scripts/speed.py [--against OTHER_CHECKOUT]

Each env plays random legal moves once, and is then timed replaying them, so that choosing costs
nothing. Envs take turns, by process CPU time. The peers that are not installed are left out:
pip install open_spiel rlcard
"""

import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import gymnasium as gym
import numpy as np
import pettingzoo
import typer
from scipy import stats

import golf_envs

GOLF, KARGO, CARTPOLE = "GolfSolitaire-v0", "Kargo-v0", "CartPole-v1"
BATCHES = (1, 16, 1024, 16_384)
SINGLE_STEPS = 3000

Timer = Callable[[], float]
"""Runs a round, and returns its steps a second."""

generator = np.random.default_rng(0)


def any_legal(masks: Any) -> Any:
    actions = (generator.random(np.shape(masks)) * masks).argmax(axis=-1)
    return actions if actions.ndim else int(actions)


def replaying(
    reset: Callable, play: Callable, steps: int, pick: Callable = any_legal, clock: Any = None
) -> Timer:
    """`play(reset(), choose)` makes `steps` steps, and asks `choose(legal)` for each action."""
    actions, clock = [], clock or time.process_time

    def record(legal: Any) -> Any:
        actions.append(pick(legal))
        return actions[-1]

    def timer() -> float:
        recorded, first, start = iter(actions), reset(), clock()
        play(first, lambda _: next(recorded))
        return steps / (clock() - start)

    play(reset(), record)
    return timer


def vector(env_id: str, size: int, wrap: Any = None, clock: Any = None, **options: Any) -> Timer:
    env: Any = gym.make_vec(env_id, size, "vector_entry_point", **options)
    env, calls = (wrap(env), 5) if wrap else (env, np.clip(150_000 // size, 60, 1000))
    either = np.ones((size, 2))

    def play(info: dict, choose: Callable) -> None:
        for _ in range(calls):
            info = env.step(choose(info.get("action_mask", either)))[4]

    return replaying(lambda: env.reset(seed=0)[1], play, calls * size, clock=clock)


def simulator(env_id: str, size: int, calls: int = 60) -> Timer:
    sim = golf_envs.Simulator(env_id)

    def play(states: Any, choose: Callable) -> None:
        for _ in range(calls):
            sim.step(states, choose(sim.observe(states)[1]))
            sim.restart(states)

    return replaying(lambda: sim.start(size, seed=0), play, calls * size)


def single(env_id: str) -> Timer:
    env = gym.make(env_id)

    def play(info: dict, choose: Callable) -> None:
        for _ in range(SINGLE_STEPS):
            _, _, terminated, truncated, info = env.step(choose(info.get("action_mask", (1, 1))))
            if terminated or truncated:
                _, info = env.reset()

    return replaying(lambda: env.reset(seed=0)[1], play, SINGLE_STEPS)


def turn_based(env: Any) -> Timer:
    def play(nothing: None, choose: Callable) -> None:
        for _ in range(SINGLE_STEPS):
            if env.terminations[env.agent_selection]:
                env.reset()
            env.step(choose(env.last()[0]["action_mask"]))

    return replaying(partial(env.reset, seed=0), play, SINGLE_STEPS)


def open_spiel() -> Timer:
    import pyspiel

    game = pyspiel.load_game("crazy_eights")

    def play(state: Any, choose: Callable) -> None:
        for _ in range(SINGLE_STEPS):
            while state.is_terminal() or state.is_chance_node():
                state = game.new_initial_state() if state.is_terminal() else state
                state.apply_action(choose(state))
            state.observation_tensor()
            state.legal_actions_mask()
            state.apply_action(choose(state))

    def pick(state: Any) -> int:
        return int(generator.choice(state.legal_actions()))

    return replaying(game.new_initial_state, play, SINGLE_STEPS, pick)


def rlcard_uno() -> Timer:
    import rlcard

    def play(env: Any, choose: Callable) -> None:
        state, _ = env.reset()
        for _ in range(SINGLE_STEPS):
            if env.is_over():
                state, _ = env.reset()
            state, _ = env.step(choose(state))

    def pick(state: Any) -> int:
        return int(generator.choice(list(state["legal_actions"])))

    return replaying(partial(rlcard.make, "uno", {"seed": 0}), play, SINGLE_STEPS, pick)


def rates(timers: list[Timer], rounds: int) -> np.ndarray:
    """One row a timer, and one column a round."""
    return np.array([[timer() for timer in timers] for _ in range(rounds)]).T


def shown(values: np.ndarray, scale: float = 1.0, digits: int = 2) -> str:
    margin = stats.sem(values) * stats.t.isf(0.025, len(values) - 1)
    return f"{values.mean() / scale:,.{digits}f} ± {margin / scale:,.{digits}f}"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row("---", *["---:"] * (len(cells) - 1))


def print_batches(rounds: int, sizes: list[int]) -> None:
    print_heading("envs", "CartPole", "Golf", "Kargo", "Golf / CartPole", "Kargo / CartPole")
    for size in sizes:
        peer, golf, kargo = rates([vector(each, size) for each in (CARTPOLE, GOLF, KARGO)], rounds)
        millions = [shown(each, 1e6, 2 if size > 1 else 3) for each in (peer, golf, kargo)]
        print_row(f"{size:,}", *millions, shown(golf / peer), shown(kargo / peer))


def print_singles(rounds: int) -> None:
    connect_four = pettingzoo.make("aec", "classic/connect_four-v3")
    timers = {
        "`GolfSolitaire-v0`": single(GOLF),
        "`Kargo-v0`, against `heuristic`": single(KARGO),
        "`KargoAEC`": turn_based(golf_envs.KargoAEC()),
        "`GolfMatchAEC`": turn_based(golf_envs.GolfMatchAEC()),
        "Gymnasium `CartPole-v1`": single(CARTPOLE),
        "PettingZoo `connect_four_v3`": turn_based(connect_four),
    }
    if find_spec("pyspiel"):
        timers["OpenSpiel `crazy_eights`"] = open_spiel()
    if find_spec("rlcard"):
        timers["RLCard `uno`"] = rlcard_uno()
    table = rates(list(timers.values()), rounds)
    print_heading("one env", "thousand steps a second", "/ CartPole")
    for name, row in zip(timers, table, strict=True):
        print_row(name, shown(row, 1e3, 0), shown(row / table[4]))


def print_options(rounds: int) -> None:
    print_heading("what", "million steps a second", "beside", "ratio")
    flatten = gym.wrappers.vector.FlattenObservation
    pairs = [("`Kargo-v1`", vector("Kargo-v1", 1024), "`Kargo-v0`", vector(KARGO, 1024))]
    for name, env_id in (("Golf", GOLF), ("Kargo", KARGO)):
        floats, flat = vector(env_id, 1024, observation="floats"), vector(env_id, 1024, flatten)
        pairs.append((f"{name} as floats", floats, "`FlattenObservation`", flat))
        sim, env = simulator(env_id, 4096), vector(env_id, 4096)
        pairs.append((f"{name}'s simulator", sim, "its vector env", env))
    history = vector(KARGO, 1024, recall="history")
    pairs.append(("Kargo with history", history, "with counts", pairs[0][3]))
    for name, timer, other_name, other in pairs:
        ours, theirs = rates([timer, other], rounds)
        print_row(name, shown(ours, 1e6), other_name, shown(ours / theirs))


def print_threads(rounds: int) -> None:
    print_heading("envs", "Golf, two threads / one", "Kargo, two threads / one")
    by_the_wall = partial(vector, clock=time.perf_counter)
    for size in (16_384, 2**18):
        pairs = (
            rates([by_the_wall(env_id, size, threads=threads) for threads in (1, 2)], rounds)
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


COMPARED = {
    "one Golf env": partial(single, GOLF),
    "1,024 Golf envs": partial(vector, GOLF, 1024),
    "1,024 Kargo envs": partial(vector, KARGO, 1024),
}


def print_comparison(rounds: int, checkout: Path) -> None:
    """The other checkout runs in a second process, which waits while this one is timed."""
    print_heading("what", "this checkout / the other")
    command, pipe = [sys.executable, __file__, "--serve"], subprocess.PIPE
    variables = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    other: Any = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=variables, text=True)

    def ask(name: str) -> float:
        print(name, file=other.stdin, flush=True)
        return float(other.stdout.readline())

    with other:
        for name, make in COMPARED.items():
            ours, theirs = rates([make(), partial(ask, name)], rounds)
            print_row(name, shown(ours / theirs))


def main(
    rounds: int = 10,
    batch: list[int] = BATCHES,  # type: ignore[assignment]
    only_batches: bool = False,
    threads: Annotated[bool, typer.Option(help="Time threads too: needs two idle cores.")] = False,
    against: Annotated[Path | None, typer.Option(exists=True, help="Only compare with it.")] = None,
    serve: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Print Markdown tables. Rates are means over the rounds, with 95% intervals."""
    warnings.simplefilter("ignore", DeprecationWarning)  # Gymnasium says that Kargo has a v1.
    if serve:
        timers = {name: make() for name, make in COMPARED.items()}
        for line in sys.stdin:
            print(timers[line.strip()](), flush=True)
    elif against:
        print_comparison(rounds, against)
    else:
        print("Vector envs, in million steps a second:")
        print_batches(rounds, batch)
        if not only_batches:
            print_singles(rounds)
            print_options(rounds)
            print_memory()
        if threads:
            print_threads(rounds)


if __name__ == "__main__":
    typer.run(main)
