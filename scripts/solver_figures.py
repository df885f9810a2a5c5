"""Measure the figures of docs/solvers.md. All times are the process's CPU time.

python scripts/solver_figures.py winnable         # 10 minutes on a fast core
python scripts/solver_figures.py optimum score    # 20 minutes more; it resumes if stopped
python scripts/solver_figures.py optimum win      # the same
python scripts/solver_figures.py speed
python scripts/solver_figures.py agents planner planner_win
"""

import csv
import json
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
from golf_envs.evaluation.jobs.pools import run_parts
from golf_envs.evaluation.matches.playing import play_rotations
from golf_envs.games.golf.analysis import solving
from golf_envs.games.golf.analysis.best_play import solved_deals
from golf_envs.games.golf.rules.board import Board
from golf_envs.games.golf.rules.deals import numbered_deal
from golf_envs.games.golf.rules.game import Golf
from golf_envs.games.golf.rules.rules import RULE_SETS
from golf_envs.games.golf.solvers.exact import TooLarge
from golf_envs.games.golf.solvers.goal import Goal
from golf_envs.games.golf.solvers.hidden_stock import HiddenStockSolver
from golf_envs.games.golf.solvers.known_stock import solve_board
from golf_envs.games.golf.solvers.position import Position

FOLDER = Path("runs/solver_figures")
SHUFFLES = 80
AMPLE_GB = 12
PLANNER_DEALS = range(201, 501)

app = typer.Typer(help=__doc__, add_completion=False)


@app.command()
def winnable(deals: int = 100_000, folder: Path = FOLDER, jobs: int | None = None) -> None:
    """The share of deals that can be won, and their best score, with the stock known."""
    for rules in RULE_SETS:
        scores = _best_scores(rules, deals, folder, jobs)
        print(f"{rules}: {_share(scores == 0)} can be won; best score {_mean(scores)}")


def _best_scores(rules: str, deals: int, folder: Path, jobs: int | None) -> np.ndarray:
    """From the file that `golf-envs solve --csv` would write, which is made if it is not there."""
    asked = solving.SolveSettings(Goal.checked(rules, False))
    path = folder / f"{rules}-{deals}.csv"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        results = track(solving.solve_deals(range(1, deals + 1), asked, jobs), rules, deals)
        write_file(path, solving.csv_text(list(results), asked))
    return np.array([int(row["score"]) for row in csv.DictReader(path.read_text().splitlines())])


@app.command()
def optimum(
    objective: str,
    deals: int = 500,
    known_deals: int = 100_000,
    folder: Path = FOLDER,
    jobs: int = 1,
) -> None:
    """Strict Golf's optimum with the stock hidden, and how far short of it the planner falls."""
    objective = Goal.checked("strict", False, objective).objective
    known = _best_scores("strict", known_deals, folder, jobs)
    paired = np.array(_saved(folder / "reshuffled.jsonl", _reshuffled_scores, deals, jobs))
    study = partial(_study, objective=objective)
    rows = _saved(folder / f"hidden-{objective}.jsonl", study, deals, jobs)
    if objective == "score":
        _report("cards left", rows, paired, known, 1)
    else:
        _report("% won", rows, paired == 0, known == 0, 100)


def _saved(path: Path, function: Callable[[int], object], deals: int, jobs: int) -> list:
    """A result for each deal from 1. Each goes in the file as it comes, so a run can resume."""
    path.touch()
    left = range(len(path.read_text().splitlines()) + 1, deals + 1)
    for result in track(run_parts(function, left, jobs), path.stem, len(left)):
        with path.open("a") as file:
            print(json.dumps(result), file=file)
    return [json.loads(line) for line in path.read_text().splitlines()[:deals]]


def _study(deal: int, objective: str) -> dict:
    if objective == "score" and deal not in PLANNER_DEALS and deal <= len(solved_deals()):
        return {"value": solved_deals()[deal - 1, 1]}
    return _follow_planner(deal, objective)


def _reshuffled_scores(deal: int) -> list[int]:
    """The deal's best score with the stock known, for random orders of that stock."""
    board, generator = numbered_deal(deal), np.random.default_rng(deal)
    stocks = (tuple(generator.permutation(board.stock).tolist()) for _ in range(SHUFFLES))
    goal = Goal.checked("strict", False)
    return [solve_board(Board(board.columns, board.top, stock), goal).score for stock in stocks]


def _follow_planner(deal: int, objective: str) -> dict:
    """Solve a deal, then add up what the planner's moves in it give away."""
    game, solver = Golf(), HiddenStockSolver(Goal.checked("strict", False, objective))
    root, start, fits = Position.of_board(numbered_deal(deal)), time.process_time(), True
    try:
        value = solver.solve(root).value
    except TooLarge:
        solver.memory_gb, start, fits = AMPLE_GB, time.process_time(), False
        value = solver.solve(root).value
    seconds = time.process_time() - start

    planner, state = make_agent(f"planner@objective={objective}", game), game.start(0, 0)
    game.set_up(state, {"deal": deal})
    regret = 0.0
    while not state["over"][0]:
        best = solver.solve(Position.of(state[0]["hole"]["view"]))
        if objective == "win" and best.value == 0:
            break
        action = planner.act(*game.observe(state))
        regret += abs(best.action_values[action[0]] - best.value)
        game.step(state, action)
    return {"value": value, "seconds": seconds, "fits": fits, "regret": regret}


def _report(name: str, rows: list[dict], paired: np.ndarray, known: np.ndarray, scale: int) -> None:
    values = scale * np.array([row["value"] for row in rows])
    controlled = _with_control(values, scale * paired.mean(axis=1), scale * known)
    print(f"{name}, {len(rows)} deals: {_mean(values)}; with the control {controlled}")
    if solved := [row for row in rows if "regret" in row]:
        seconds = [row["seconds"] for row in solved]
        print(
            f"  {len(solved)} solved here: median {np.median(seconds):.2f} s, "
            f"mean {np.mean(seconds):.2f} s, most {max(seconds):.1f} s; "
            f"{sum(not row['fits'] for row in solved)} pass the usual memory limit\n"
            f"  the planner gives away {_mean(scale * np.array([row['regret'] for row in solved]))}"
        )


def _with_control(values: np.ndarray, paired: np.ndarray, everywhere: np.ndarray) -> str:
    """The mean of `values`, corrected by how far the same deals' control is from its own mean."""
    line = stats.linregress(paired - everywhere.mean(), values)
    error = np.hypot(line.intercept_stderr, line.slope * stats.sem(everywhere))
    margin = stats.t.ppf(0.975, len(values) - 2) * error
    return f"{line.intercept:.3f} ± {margin:.3f} (correlation {line.rvalue:.3f})"


@app.command()
def speed(deals: int = 1000) -> None:
    """Time on one core, once the code is compiled. `optimum` times whole hidden deals."""
    for rules in RULE_SETS:
        _time(f"solve, {rules}", partial(solve, rules=rules), deals)  # type: ignore[arg-type]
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
def agents(names: list[str], episodes: int = 500) -> None:
    """Each agent's score, wins and speed on fresh deals."""
    game, seed, goal = Golf(), derive_seed("evaluation", 0), Goal.checked("strict", False)
    boards = map(Board.of, game.start(seed, range(episodes))["hole"])
    bound = np.array([solve_board(board, goal).score for board in boards])
    for name in names:
        agent = make_agent(name, game)
        play_rotations(game, [agent], derive_seed("validation", 0), range(2))
        start = time.process_time()
        played = play_rotations(game, [agent], seed, range(episodes)).results.ravel()
        values, wins = played["value"], played["won"]
        seconds = (time.process_time() - start) / episodes
        print(f"{name}: {_mean(values)}, wins {_share(wins)}, {seconds:.2g} s a game")
        print(f"  above the best score with the stock known: {_mean(values - bound)}")


def _mean(samples: np.ndarray) -> str:
    figure = solving.mean_and_interval(samples)
    return f"{figure['mean']:.3f} ± {figure['interval'][1] - figure['mean']:.3f}"


def _share(wins: np.ndarray) -> str:
    interval = stats.binomtest(int(wins.sum()), len(wins)).proportion_ci(method="wilson")
    return f"{wins.mean():.2%} ({interval.low:.2%} to {interval.high:.2%})"


if __name__ == "__main__":
    app()
