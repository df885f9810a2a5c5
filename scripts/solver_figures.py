"""Measure the figures of docs/solvers.md.

python scripts/solver_figures.py optimum     # an hour on one core; it resumes if stopped
python scripts/solver_figures.py speed
python scripts/solver_figures.py agents
"""

import csv
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import typer
from rich.progress import track
from scipy import stats

from golf_envs import make_agent, optimal_values, solve
from golf_envs.core.files import write_file
from golf_envs.core.streams import derive_seed
from golf_envs.evaluation import solving
from golf_envs.evaluation.parallel import run_parts
from golf_envs.evaluation.playing import play_deals
from golf_envs.evaluation.regret import measure_regret
from golf_envs.solitaire.board import Board
from golf_envs.solitaire.deals import numbered_deal
from golf_envs.solitaire.game import Golf
from golf_envs.solitaire.rules import RULE_SETS
from golf_envs.solitaire.solvers.goal import OBJECTIVES, Goal
from golf_envs.solitaire.solvers.known_stock import solve_board

app = typer.Typer(help=__doc__, add_completion=False)


@app.command()
def optimum(
    deals: int = 100_000,
    hidden_deals: int = 500,
    shuffles: int = 80,
    folder: Path = Path("runs/solver_figures"),
    jobs: int | None = None,
) -> None:
    """The deals that can be won, and strict Golf's optimum with the stock hidden."""
    folder.mkdir(parents=True, exist_ok=True)
    known = {}
    for rules in RULE_SETS:
        known[rules] = _solved(folder, Goal.checked(rules, False), deals, False, jobs)
        wins = _share(known[rules] == 0)
        print(f"{rules}, stock known: {wins} can be won; best score {_mean(known[rules])}")

    reshuffle = partial(_reshuffled_scores, shuffles=shuffles)
    reshuffled = np.array(list(run_parts(reshuffle, range(1, hidden_deals + 1), jobs)))
    for objective in OBJECTIVES:
        values = _solved(folder, Goal.checked("strict", False, objective), hidden_deals, True, jobs)
        paired, everywhere = reshuffled, known["strict"]
        if objective == "win":
            values, paired, everywhere = 100 * values, 100 * (paired == 0), 100 * (everywhere == 0)
        controlled = _with_control(values, paired.mean(axis=1), everywhere)
        print(f"strict, stock hidden, {objective}: {_mean(values)}; with the control {controlled}")


def _solved(folder: Path, goal: Goal, deals: int, hidden: bool, jobs: int | None) -> np.ndarray:
    """Each deal's value, from a file that is made if it is not there."""
    column = solving.hidden_name(goal) if hidden else "score"
    path = folder / f"{RULE_SETS[goal.rules]}-{column}-{deals}.csv"
    if not path.exists():
        results = solving.solve_deals(range(1, deals + 1), goal, hidden, memory_gb=12, jobs=jobs)
        write_file(path, solving.csv_text(list(track(results, path.stem, deals)), goal, hidden))
    return np.array([float(row[column]) for row in csv.DictReader(path.read_text().splitlines())])


def _reshuffled_scores(deal: int, shuffles: int) -> list[int]:
    """The deal's best score with the stock known, for random orders of that stock."""
    board, generator = numbered_deal(deal), np.random.default_rng(deal)
    stocks = (tuple(generator.permutation(board.stock).tolist()) for _ in range(shuffles))
    goal = Goal.checked("strict", False)
    return [solve_board(Board(board.columns, board.top, stock), goal).score for stock in stocks]


def _with_control(values: np.ndarray, paired: np.ndarray, everywhere: np.ndarray) -> str:
    """The mean of `values`, corrected by how far the same deals' control is from its own mean."""
    line = stats.linregress(paired - everywhere.mean(), values)
    error = np.hypot(line.intercept_stderr, line.slope * stats.sem(everywhere))
    margin = stats.t.ppf(0.975, len(values) - 2) * error
    return f"{line.intercept:.3f} ± {margin:.3f} (correlation {line.rvalue:.3f})"


@app.command()
def speed(deals: int = 1000, hidden_deals: int = 25) -> None:
    """CPU time a deal on one core, once the code is compiled."""
    for rules in RULE_SETS:
        _time(f"solve, {rules}", partial(solve, rules=rules), deals)
    for objective in OBJECTIVES:
        solver = partial(optimal_values, objective=objective)
        _time(f"optimal_values, {objective}", solver, hidden_deals)
    _time("optimal_values, 21 cards and 8 in the stock", _solve_late_position, deals // 10)


def _solve_late_position(deal: int) -> None:
    board = numbered_deal(deal)
    columns = tuple(cards[:3] for cards in board.columns)
    optimal_values(Board(columns, board.top, board.stock[:8]).text())


def _time(name: str, solver: Callable[[int], object], deals: int) -> None:
    solver(1)
    times = []
    for deal in range(1, deals + 1):
        start = time.process_time()
        solver(deal)
        times.append(1000 * (time.process_time() - start))
    print(f"{name}: median {np.median(times):.4g} ms, mean {np.mean(times):.4g} ms")


@app.command()
def agents(names: list[str], episodes: int = 2000, regret: bool = True) -> None:
    """Each agent's score, wins and speed on fresh deals, and its regret."""
    game = Golf()
    for name in names:
        agent = make_agent(name, game)
        play_deals(game, agent, derive_seed("validation", 0), 2)
        start = time.process_time()
        played = play_deals(game, agent, derive_seed("evaluation", 0), episodes)
        seconds = (time.process_time() - start) / episodes
        print(f"{name}: {_mean(played.values)}, wins {_share(played.wins)}, {seconds:.2g} s a game")
        if regret:
            found = measure_regret(agent)
            print(f"  regret {found.per_hole:.3f} ± {found.interval[1] - found.per_hole:.3f}")


def _mean(samples: np.ndarray) -> str:
    figure = solving.mean_and_interval(samples)
    return f"{figure['mean']:.3f} ± {figure['interval'][1] - figure['mean']:.3f}"


def _share(wins: np.ndarray) -> str:
    interval = stats.binomtest(int(wins.sum()), len(wins)).proportion_ci(method="wilson")
    return f"{wins.mean():.2%} ({interval.low:.2%} to {interval.high:.2%})"


if __name__ == "__main__":
    app()
