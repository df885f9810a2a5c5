"""The cards that a Golf agent gives away, measured against exact values.

A move's regret is the expected score of best play after it, less that after the best move. Over
an agent's own holes, the regrets add up on average to its expected score less the optimum.
Over the shipped holes, which another agent played, they are a quick estimate of that.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from golf_envs.agents.base import Agent
from golf_envs.core.checks import flag, whole_number
from golf_envs.core.streams import MAX_SEED
from golf_envs.evaluation.golf.solved_positions import (
    SHIPPED_GUIDE,
    SolvedHole,
    ask,
    load_holes,
    solve_hole,
)
from golf_envs.evaluation.statistics import Tally
from golf_envs.solitaire.board import Board
from golf_envs.solitaire.deals import MAX_DEALS
from golf_envs.solitaire.game import Golf, GolfGame
from golf_envs.solitaire.rules import RULE_SETS
from golf_envs.solitaire.solvers.exact import TooLarge

LIVE_HOLES = 20
STAGES = {"13-16": range(13, 17), "9-12": range(9, 13), "5-8": range(5, 9), "0-4": range(5)}
"""Parts of a hole, by the cards in the stock."""

_PRECISION = 2e-5  # Values closer than this may differ only by rounding.
_MISTAKES_LISTED = 5


@dataclass(frozen=True)
class Mistake:
    deal: int
    move: int  # Counted from 1.
    board: str
    action: int
    better_action: int
    cost: float
    legal: bool


@dataclass(frozen=True)
class Regret:
    """`per_hole`, its 95% `interval` and `by_stage` are in expected cards a hole."""

    per_hole: float
    interval: tuple[float, float]
    by_stage: dict[str, float]
    best_share: float  # Of the choices, how many were best moves.
    illegal_moves: int
    costliest: list[Mistake]
    holes: int
    choices: int  # Positions with more than one legal action.
    played_by: str  # The agent whose play led to the positions.
    live: bool
    rules: str
    stock_known: bool
    deals_too_large: list[int]  # Left out, because solving them would pass the memory limit.


def measure_regret(
    agent: Agent,
    holes: int | None = None,
    live: bool = False,
    seed: int = 0,
    progress: Callable[[float, float], None] = lambda done, total: None,
) -> Regret:
    """Measure an agent under its own game's rules, on deals 1 to `holes`.

    With `live`, or with rules that the shipped positions do not cover, the agent plays the deals
    and each is solved, which takes seconds.
    """
    game, live, deals = regret_setting(agent, holes, live)
    seed = whole_number("seed", seed, 0, MAX_SEED)
    solved, too_large = [], []
    for deal in deals:
        progress(deal - 1, len(deals))
        try:
            solved.append(
                solve_hole(game, agent, deal, seed)
                if live
                else _second_guess(game, agent, load_holes()[deal - 1], seed)
            )
        except TooLarge:
            too_large.append(deal)
    if len(solved) < 2:
        raise ValueError("too few of these deals fit in memory to give a figure; ask for more")
    return _summary(solved, agent.name if live else SHIPPED_GUIDE, live, game, too_large)


def regret_setting(agent: Agent, holes: int | None, live: bool) -> tuple[Golf, bool, range]:
    """The game, whether it must be played live, and the deals. Quick enough for a check."""
    own = agent.game
    if not isinstance(own, GolfGame):
        raise ValueError(f"regret needs exact values, which only golf has, not {own.name}")
    if agent.needs_open_stock and not own.open_stock:
        raise ValueError(f"{agent.name} reads the stock, so its regret needs open_stock=true")
    game = Golf(RULE_SETS[own.rules], stock_bonus=own.stock_bonus, open_stock=own.open_stock)
    live = flag("live", live) or game.options != Golf().options
    if holes is None:
        holes = LIVE_HOLES if live else len(load_holes())
    holes = whole_number("the holes for regret", holes, 2, MAX_DEALS)
    if not live and holes > len(load_holes()):
        raise ValueError(
            f"only {len(load_holes())} holes are solved in advance, not {holes:,}; "
            "ask for fewer, or measure regret live (--regret-live)"
        )
    return game, live, range(1, holes + 1)


def _second_guess(game: Golf, agent: Agent, hole: SolvedHole, seed: int) -> SolvedHole:
    """The hole with the moves that the agent would have made in each position."""
    states = hole.states.copy()
    states["key"] = game.start(seed, hole.deal)["key"]
    return replace(hole, actions=ask(game, agent, states))


def _costs(hole: SolvedHole) -> np.ndarray:
    """Each move's regret. An illegal move forfeits, so it scores the cards then left."""
    chosen = hole.values[np.arange(len(hole.actions)), hole.actions]
    chosen = np.where(np.isnan(chosen), hole.states["hole"]["cards_left"], chosen)
    costs = chosen - np.nanmin(hole.values, axis=1)
    return np.where(costs > _PRECISION, costs, 0.0)


def _summary(
    holes: list[SolvedHole], played_by: str, live: bool, game: Golf, too_large: list[int]
) -> Regret:
    by_hole = [_costs(hole) for hole in holes]
    totals, costs = np.array([each.sum() for each in by_hole]), np.concatenate(by_hole)
    margin = Tally().add(totals).margin()
    legal = np.concatenate([~np.isnan(hole.values) for hole in holes])
    actions = np.concatenate([hole.actions for hole in holes])
    stock_left = np.concatenate([hole.states["hole"]["view"]["stock_left"] for hole in holes])
    is_choice = legal.sum(axis=1) > 1
    # One mistake a hole, or the list could fill with one blunder met again and again.
    worst = [_worst_move(hole, each) for hole, each in zip(holes, by_hole, strict=True)]
    worst.sort(key=lambda mistake: -mistake.cost)
    return Regret(
        per_hole=float(totals.mean()),
        interval=(max(0.0, float(totals.mean() - margin)), float(totals.mean() + margin)),
        by_stage={
            name: float(costs[np.isin(stock_left, sizes)].sum() / len(holes))
            for name, sizes in STAGES.items()
        },
        best_share=float((costs[is_choice] == 0).mean()),
        illegal_moves=int((~legal[np.arange(len(actions)), actions]).sum()),
        costliest=[mistake for mistake in worst[:_MISTAKES_LISTED] if mistake.cost],
        holes=len(holes),
        choices=int(is_choice.sum()),
        played_by=played_by,
        live=live,
        rules=RULE_SETS[game.rules],
        stock_known=game.open_stock,
        deals_too_large=too_large,
    )


def _worst_move(hole: SolvedHole, costs: np.ndarray) -> Mistake:
    move = int(costs.argmax())
    action, values = int(hole.actions[move]), hole.values[move]
    return Mistake(
        deal=hole.deal,
        move=move + 1,
        board=Board.of(hole.states[move]["hole"]).text(),
        action=action,
        better_action=int(np.nanargmin(values)),
        cost=float(costs[move]),
        legal=not np.isnan(values[action]),
    )
