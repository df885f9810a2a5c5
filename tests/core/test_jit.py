"""What a fresh process imports, compiles and caches."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(code, folder=ROOT, **variables):
    plain = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=folder,
        env=plain | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_importing_registers_the_envs_and_loads_neither_numba_nor_torch():
    code = """
import sys, gymnasium, golf_envs
print(*(gymnasium.spec(name).name for name in ("GolfSolitaire-v0", "Kargo-v0")))
print(*{"numba", "torch", "scipy", "pygame", "PIL"} & set(sys.modules))
"""
    assert run(code) == ["GolfSolitaire", "Kargo"]


def test_the_prefixed_ids_need_no_import_and_construct_without_the_drawing_libraries():
    code = """
import sys, gymnasium
sys.modules.update(PIL=None, pygame=None)
for name in ("GolfSolitaire-v0", "Kargo-v0"):
    env = gymnasium.make("golf_envs:" + name, render_mode="rgb_array")
    env.reset(seed=0)
    try:
        env.render()
    except ImportError as error:
        print("[render]" in str(error))
print("torch" in sys.modules)
"""
    assert run(code, NUMBA_DISABLE_JIT="1") == ["True", "True", "False"]


PLAYED_BY_AGENTS = """
import golf_envs
from tests.tables import golf, kargo
for env, names in (
    (golf(), ["greedy", "longest_run", "king_aware"]),
    (kargo(players=3, holes=2), ["greedy", "heuristic", "ismcts@budget=3"]),
):
    agents = [golf_envs.make_agent(name, env) for name in names]
    (observation, info), terminated, moves = env.reset(seed=0), False, 0
    while not terminated:
        action, moves = agents[moves % 3].act(observation, info["action_mask"]), moves + 1
        observation, _, terminated, _, info = env.step(action)
        print(action)
"""


def test_the_interpreter_plays_just_as_the_compiled_code_does(capsys):
    replay = """
from golf_envs.games.golf.rules import rounds
from tests.envs.test_playthroughs import GAMES, test_the_playthrough_is_unchanged
assert type(rounds.step_all).__name__ == "function"
for name in GAMES:
    test_the_playthrough_is_unchanged(name)
"""
    exec(PLAYED_BY_AGENTS, {})
    assert run(replay + PLAYED_BY_AGENTS, NUMBA_DISABLE_JIT="1") == capsys.readouterr().out.split()


NO_HOOKS = {
    "later Numba": "import numba; numba.version_info = numba.version_info._replace(short=(0, 999))",
    "missing": "import sys; sys.modules['golf_envs.core.numba_hooks'] = None",
}


@pytest.mark.parametrize("cause", NO_HOOKS)
def test_kernels_work_without_the_private_hooks(cause, tmp_path, capsys):
    code = """
import numpy as np
from golf_envs.core import jit, streams
from golf_envs.games.golf.solvers import lanes
@jit.compiled
def less(first: int, second: int) -> int:
    return first - second
@jit.kernel
def use(cards, rows):
    streams.shuffle(cards, len(cards), np.uint64(5))
    lanes.store(rows, 0, lanes.filled(less(cards[0], np.uint8(200)) >> 40))
cards, rows = np.arange(9, dtype=np.uint8), lanes.zero_rows(1)
use(cards, rows)
print(*cards, *rows[0])
"""
    exec(code, {"__name__": "example"})
    checked = f"{NO_HOOKS[cause]}\n{code}\nassert jit.hooks is None"
    found = run(checked, NUMBA_CACHE_DIR=str(tmp_path))
    assert found == capsys.readouterr().out.split()
    assert found[-1] == "-1"


@pytest.mark.parametrize("first", ["", NO_HOOKS["later Numba"]], ids=["hooks", "no hooks"])
def test_editing_a_rule_leaves_no_stale_caller(tmp_path, first):
    package = tmp_path / "golf_envs"
    shutil.copytree(ROOT / "golf_envs", package, ignore=shutil.ignore_patterns("__pycache__"))
    code = f"""{first}
import numpy as np
from golf_envs.games.golf.rules import rounds
scores, states = np.zeros((1, 1), int), np.zeros(1, rounds.ROUND)
rounds.results_all(states, np.zeros(1, rounds.SETTING), scores, np.zeros((1, 1), bool))
print(scores[0, 0], len(rounds.results_all.stats.cache_hits))
"""
    assert run(code, tmp_path) == ["0", "0"]
    assert run(code, tmp_path) == ["0", "1"]
    rules = package / "games" / "golf" / "rules" / "rules.py"
    rules.write_text(rules.read_text().replace('return int(hole["cards_left"])', "return 77"))
    assert run(code, tmp_path) == ["77", "0"]


def test_workers_starting_on_a_cold_cache_all_succeed_and_leave_it_usable(tmp_path):
    code = """
import gymnasium
env = gymnasium.make("golf_envs:GolfSolitaire-v0")
env.reset(seed=0)
print(*env.step(7)[0])
"""

    def start(_):
        return run(code, NUMBA_CACHE_DIR=str(tmp_path))

    def cached():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.nbc")}

    with ThreadPoolExecutor(4) as pool:
        observations = list(pool.map(start, range(4)))
    compiled = cached()
    assert observations == [start(None)] * 4
    assert compiled and cached() == compiled
