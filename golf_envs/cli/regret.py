"""The report of `golf-envs evaluate --regret`."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from typing import Any

from golf_envs.agents.base import Agent
from golf_envs.agents.loading import make_agent
from golf_envs.cli.solve_report import board_picture, move_name
from golf_envs.cli.terminal import progress_bar
from golf_envs.core.game import Game
from golf_envs.evaluation.golf.regret import Regret, measure_regret, regret_setting
from golf_envs.evaluation.matches.entrants import seed_folders
from golf_envs.games.registry import describe
from golf_envs.solitaire.board import RANK_LETTERS, parse_board
from golf_envs.solitaire.rules import RULE_SETS


def open_for_regret(spec: str, game: Game, holes: int | None, live: bool) -> Agent:
    """Checks the request now, so that a mistake is not found only after the games are played."""
    if not describe(game).has_regret:
        raise ValueError("regret needs the exact optimum, which is known for Golf only")
    if runs := seed_folders(spec):
        raise ValueError(f"regret is one agent's: name a training seed, such as {runs[0]}")
    with redirect_stdout(sys.stderr):  # A user's module may print as it loads.
        agent = make_agent(spec, game)
    regret_setting(agent, holes, live)
    return agent


def report_regret(
    agent: Agent, holes: int | None = None, live: bool = False, seed: int = 0, show: bool = True
) -> dict[str, Any]:
    """Measure a Golf agent's regret, print it if `show`, and return it ready for JSON."""
    with progress_bar("Measuring regret") as update:
        regret = measure_regret(agent, holes, live, seed, update)
    if show:
        _print_figures(agent.name, regret)
        _print_mistakes(regret)
    return asdict(regret)


def _print_figures(name: str, regret: Regret) -> None:
    low, high = regret.interval
    source = "its own play" if regret.live else f"{regret.played_by}'s play, solved in advance"
    print(
        f"Regret: {name} gives away {regret.per_hole:.2f} cards a hole "
        f"(95% interval {low:.2f} to {high:.2f})\n"
        f"  against best play with the stock {'known' if regret.stock_known else 'hidden'}\n"
        f"  over {regret.choices:,} choices in {regret.holes:,} holes of {source}\n"
        f"  a best move in {regret.best_share:.1%} of them"
    )
    if regret.illegal_moves:
        print(f"  {regret.illegal_moves:,} illegal moves, each counted as a forfeit")
    if regret.deals_too_large:
        print(f"  deals too large to solve, and left out: {len(regret.deals_too_large):,}")
    print("\n  cards in stock  " + "".join(f"{stage:>8}" for stage in regret.by_stage))
    print("  given away      " + "".join(f"{cards:8.2f}" for cards in regret.by_stage.values()))


def _print_mistakes(regret: Regret) -> None:
    if regret.costliest:
        print("\nCostliest moves")
    for mistake in regret.costliest:
        board = parse_board(mistake.board)
        print(f"\nDeal {mistake.deal}, move {mistake.move}: {mistake.cost:.2f} cards given away\n")
        print(board_picture(board, RULE_SETS.index(regret.rules), show_stock=regret.stock_known))
        if board.stock and not regret.stock_known:
            ranks = (RANK_LETTERS[card // 4].replace("T", "10") for card in sorted(board.stock))
            print("Unseen:", *ranks)
        print(f"Chose:  {move_name(board, mistake.action)}" + " (illegal)" * (not mistake.legal))
        print(f"Better: {move_name(board, mistake.better_action)}")
