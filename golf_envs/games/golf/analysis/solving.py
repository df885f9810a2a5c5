"""Solving many numbered deals, and the files and figures that come of it."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import scipy  # It loads `stats` on first use, which spares one deal a second.

from golf_envs.evaluation.jobs.pools import run_parts
from golf_envs.evaluation.statistics import Tally
from golf_envs.games.golf.rules.deals import position
from golf_envs.games.golf.rules.rules import RULE_SETS
from golf_envs.games.golf.rules.size import FULL_SIZE, Size
from golf_envs.games.golf.rules.state import TABLEAU
from golf_envs.games.golf.solvers.exact import MEMORY_LIMIT_GB, TooLarge
from golf_envs.games.golf.solvers.goal import Goal
from golf_envs.games.golf.solvers.hidden_stock import HiddenStockSolver, checked_memory
from golf_envs.games.golf.solvers.known_stock import solve_board
from golf_envs.games.golf.solvers.position import Position

FORMAT = 1

_DEALS_A_PART = 250


class SolvedDeal(NamedTuple):
    deal: int
    score: int  # With the stock known,
    actions: bytes  # and the line that reaches it.
    hidden_value: float | None  # None if it was not asked for, or would not fit in memory.


class SolveSettings(NamedTuple):
    goal: Goal
    hidden: bool = False
    memory_gb: float = MEMORY_LIMIT_GB  # The limit for each process.
    size: Size = FULL_SIZE


def solve_deals(
    deals: Sequence[int], asked: SolveSettings, jobs: int | None = None, cluster: str | None = None
) -> Iterator[SolvedDeal]:
    """Each deal's result, in order."""
    checked_memory(asked.memory_gb)
    size = 1 if asked.hidden else _DEALS_A_PART
    parts = [deals[first : first + size] for first in range(0, len(deals), size)]
    task = partial(_solve_part, asked)
    for results in run_parts(task, parts, 1 if jobs is None and len(parts) == 1 else jobs, cluster):
        yield from results


def _solve_part(asked: SolveSettings, deals: Sequence[int]) -> list[SolvedDeal]:
    results = []
    for deal in deals:
        board = position(deal, asked.size)
        known, value = solve_board(board, asked.goal), None
        if asked.hidden:
            with suppress(TooLarge):
                solver = HiddenStockSolver(asked.goal, asked.memory_gb)
                value = solver.solve(Position.of_board(board)).value
        results.append(SolvedDeal(deal, known.score, bytes(known.actions), value))
    return results


def summary(results: Sequence[SolvedDeal], goal: Goal, hidden: bool) -> dict[str, Any]:
    """Each figure has a 95% interval, for deals in general. It is None for a single deal."""
    results = list({result.deal: result for result in results}.values())  # A repeat adds nothing.
    scores = np.array([result.score for result in results])
    wins = int((scores <= 0).sum())
    wilson = scipy.stats.binomtest(wins, len(scores)).proportion_ci(method="wilson")
    figures: dict[str, Any] = {
        "deals": len(results),
        "winnable": wins,
        "winnable_share": {"mean": wins / len(scores), "interval": [wilson.low, wilson.high]},
        "score": mean_and_interval(scores),
    }
    if hidden:
        values = [result.hidden_value for result in results if result.hidden_value is not None]
        span = TABLEAU if goal.objective == "score" else 1
        figures[hidden_name(goal)] = mean_and_interval(np.array(values), span) if values else None
        figures["deals_too_large"] = [each.deal for each in results if each.hidden_value is None]
    return figures


def mean_and_interval(samples: np.ndarray, span: float = TABLEAU) -> dict[str, Any]:
    estimate = Tally(span).add(samples).estimate()
    return {"mean": estimate.mean, "interval": estimate.ci95}


def hidden_name(goal: Goal) -> str:
    return "hidden_score" if goal.objective == "score" else "hidden_win_chance"


def recorded(asked: SolveSettings) -> dict[str, Any]:
    """What the JSON, and each row of the CSV, say of how the deals were solved."""
    rules = {"rules": RULE_SETS[asked.goal.rules], "stock_bonus": asked.goal.stock_bonus}
    return {**rules, **asked.size.options, "format": FORMAT}


def csv_text(results: Sequence[SolvedDeal], asked: SolveSettings) -> str:
    goal, settings = asked.goal, recorded(asked)
    columns = ["deal", "score", *[hidden_name(goal)] * asked.hidden, "actions"]
    text = io.StringIO()
    writer = csv.DictWriter(text, [*columns, *settings], extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for deal, score, actions, value in results:
        row = {"deal": deal, "score": score, "actions": " ".join(map(str, actions))}
        writer.writerow(row | settings | {hidden_name(goal): value and round(value, 8)})
    return text.getvalue()


def winnable_text(results: Sequence[SolvedDeal], asked: SolveSettings) -> str:
    """A file for the envs' `deals` option."""
    deals = [result.deal for result in results if result.score <= 0]
    heading = (
        f"# Deal list, format {FORMAT}: the {len(deals)} of {len(results)} deals that can be won "
        f"under {RULE_SETS[asked.goal.rules]} rules{asked.size.suffix}"
    )
    return "\n".join([heading, *map(str, deals), ""])
