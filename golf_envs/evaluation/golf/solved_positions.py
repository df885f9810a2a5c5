"""Golf positions with the exact value of every action, and the set of them that we ship."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from golf_envs.agents.base import Agent
from golf_envs.core.files import write_file
from golf_envs.core.streams import move_keys
from golf_envs.solitaire.board import Board
from golf_envs.solitaire.game import Golf
from golf_envs.solitaire.solvers.goal import Goal
from golf_envs.solitaire.solvers.hidden_stock import HiddenStockSolver
from golf_envs.solitaire.solvers.known_stock import solve_board
from golf_envs.solitaire.solvers.position import Position
from golf_envs.solitaire.state import DRAW

SHIPPED = Path(__file__).with_name("solved_positions.npz")
SHIPPED_GUIDE = "longest_run"
"""The agent whose play led to the shipped positions. They are strict, with no stock bonus."""

_FORMAT = 1


@dataclass(frozen=True, eq=False)
class SolvedHole:
    """One play of a numbered deal, with a row for each move."""

    deal: int
    states: np.ndarray
    actions: np.ndarray
    values: np.ndarray  # The expected score of best play after each action; NaN where illegal.


def solve_hole(game: Golf, agent: Agent, deal: int, seed: int = 0) -> SolvedHole:
    """Let the agent play a deal, and solve each position that it meets.

    The values are for a player who knows the stock only if the game shows it.
    """
    solver = HiddenStockSolver(Goal(game.rules, game.stock_bonus, "score"))
    state = _first_state(game, deal, seed)
    states, actions, values = [], [], []
    while not state["over"][0]:
        states.append(state.copy())
        if game.open_stock:
            values.append(_known_stock_values(game, state, solver.goal))
        else:
            values.append(solver.action_values(Position.of(state[0]["hole"]["view"])))
        actions.append(ask(game, agent, state))
        game.step(state, actions[-1])
    return SolvedHole(deal, np.concatenate(states), np.concatenate(actions), np.array(values))


def ask(game: Golf, agent: Agent, states: np.ndarray) -> np.ndarray:
    """The agent's action in each state. The engine trusts actions to be in range."""
    actions = np.asarray(agent.act(*game.observe(states), move_keys(states)), np.int64)
    if actions.shape != states.shape or not np.isin(actions, range(DRAW + 1)).all():
        raise ValueError(f"agent {agent.name!r} must give one action from 0 to {DRAW} a position")
    return actions


def _first_state(game: Golf, deal: int, seed: int) -> np.ndarray:
    state = game.start(seed, deal)
    game.set_up(state, {"deal": deal})
    return state


def _known_stock_values(game: Golf, state: np.ndarray, goal: Goal) -> np.ndarray:
    values = np.full(DRAW + 1, np.nan)
    for action in np.flatnonzero(game.observe(state)[1]):
        after = state.copy()
        game.step(after, np.array([action]))
        values[action] = solve_board(Board.of(after[0]["hole"]), goal).score
    return values


def save_holes(holes: Iterable[SolvedHole], path: Path = SHIPPED) -> None:
    """Keep just the deals, the moves and the legal actions' values. Replay gives the rest."""
    holes = list(holes)
    values = np.concatenate([hole.values for hole in holes])
    archive = io.BytesIO()
    np.savez_compressed(
        archive,
        format=_FORMAT,
        deals=[hole.deal for hole in holes],
        actions=np.concatenate([hole.actions for hole in holes]).astype(np.int8),
        values=values[~np.isnan(values)].astype(np.float32),
    )
    write_file(path, archive.getvalue())


@cache
def load_holes(path: Path = SHIPPED) -> tuple[SolvedHole, ...]:
    with np.load(path, allow_pickle=False) as archive:
        if archive["format"] != _FORMAT:
            raise ValueError(f"{path}: has format {archive['format']}, not {_FORMAT}")
        deals, all_actions, all_values = archive["deals"], archive["actions"], archive["values"]
    game, holes, moves = Golf(), [], iter(all_actions.astype(np.int64)[:, None])
    for deal in deals.tolist():
        state, states, actions = _first_state(game, deal, seed=0), [], []
        while not state["over"][0]:
            states.append(state.copy())
            actions.append(next(moves))
            game.step(state, actions[-1])
        played = np.concatenate(states)
        legal = game.observe(played)[1] == 1
        values = np.full(legal.shape, np.nan)
        values[legal], all_values = np.split(all_values, [legal.sum()])
        holes.append(SolvedHole(deal, played, np.concatenate(actions), values))
    return tuple(holes)
