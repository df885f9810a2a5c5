"""What `golf-envs solve` prints."""

from typing import Any

import numpy as np

from golf_envs.games.golf.agents.search import Optimal
from golf_envs.games.golf.analysis.solving import SolveSettings, hidden_name
from golf_envs.games.golf.rules.board import Board, card_face
from golf_envs.games.golf.rules.game import Golf
from golf_envs.games.golf.rules.rules import RULE_SETS, legal_in
from golf_envs.games.golf.rules.state import DRAW
from golf_envs.games.golf.rules.text import board_picture, move_name
from golf_envs.games.golf.solvers.goal import Goal
from golf_envs.games.golf.solvers.known_stock import solve_board
from golf_envs.games.golf.solvers.position import Position

_MEASURES = {"score": "Expected score", "win": "Chance to win"}


def solve_one(board: Board, goal: Goal, hidden: bool, memory_gb: float) -> dict[str, Any]:
    """With the stock hidden, the line is how best play goes when the cards come as dealt."""
    if not hidden:
        solution = solve_board(board, goal)
        return {"score": solution.score, "actions": solution.actions}
    game, state = _set_out(board, goal)
    agent = Optimal(game, objective=goal.objective, memory_gb=memory_gb)
    result = agent.solver.solve(Position.of_board(board))
    actions: list[int] = []
    while state["legal"][0]:
        action = agent.act(*game.observe(state))
        game.step(state, action)
        actions.append(int(action[0]))
    return {
        "objective": goal.objective,
        "value": result.value,
        "action_values": [None if np.isnan(each) else each for each in result.action_values],
        "score": int(game.results(state)[0][0, 0]),
        "actions": actions,
    }


def _set_out(board: Board, goal: Goal) -> tuple[Golf, np.ndarray]:
    """Unlike an env's `reset`, this takes a board whose hole is over."""
    game = Golf(RULE_SETS[goal.rules], stock_bonus=goal.stock_bonus)
    state, holes = game.start(0, 0), board.hole()
    state["hole"], state["legal"] = holes, legal_in(holes, game.rules)
    return game, state


def print_one(board: Board, asked: SolveSettings, result: dict[str, Any]) -> None:
    goal, hidden = asked.goal, asked.hidden
    name = f"Deal {result['deal']}" if result["deal"] else "Board"
    print(f"{name}, {_rules(asked)}, stock {'hidden' if hidden else 'known'}\n")
    print(board_picture(board, goal.rules, not hidden, asked.size), end="\n\n")
    if hidden:
        print(f"{_MEASURES[goal.objective]} with best play: {_value(result['value'], goal)}")
        for action, value in enumerate(result["action_values"]):
            if value is not None:
                mark = "  best" if value == result["value"] else ""
                print(f"  {move_name(board, action):<24}{_value(value, goal):>9}{mark}")
        print()
    won = " (a win)" if result["score"] <= 0 else ""
    label = "With the stock as dealt, that play scores" if hidden else "Best score:"
    print(f"{label} {result['score']}{won}")
    if result["actions"]:
        print("\n".join(["", *_line_of_play(board, goal, result["actions"])]))


def _line_of_play(board: Board, goal: Goal, actions: list[int]) -> list[str]:
    """A row for each card that starts a run."""
    game, state = _set_out(board, goal)
    rows = [[f"pile {card_face(board.top):>3} "]]
    for action in actions:
        game.step(state, np.array([action]))
        top = card_face(int(state["hole"]["top_card"][0]))
        if action == DRAW:
            rows.append([f"draw {top:>3} "])
        else:
            rows[-1].append(f"{top:>3}({action})")
    return ["          then play card(column)", *(" ".join(row).rstrip() for row in rows)]


def print_many(asked: SolveSettings, figures: dict[str, Any]) -> None:
    goal, deals = asked.goal, figures["deals"]
    print(f"{deals:,} deal{'s' * (deals > 1)}, {_rules(asked)}; 95% intervals in brackets\n")
    _print_figure(f"Can be won ({figures['winnable']:,})", figures["winnable_share"], ".2%")
    _print_figure("Best score, stock known", figures["score"], ".3f")
    if figure := figures.get(hidden_name(goal)):
        style = ".3f" if goal.objective == "score" else ".2%"
        _print_figure(f"{_MEASURES[goal.objective]}, stock hidden", figure, style)
    if too_large := figures.get("deals_too_large"):
        listed = ", ".join(map(str, too_large[:10])) + ", ..." * (len(too_large) > 10)
        print(f"\nToo large for --memory-gb, so left out with the stock hidden: {listed}")
        print(f"({len(too_large):,} in all. Large deals tend to be the easier ones.)")
    for note in figures["notes"]:
        print(f"\n{note}")


def _print_figure(label: str, figure: dict[str, Any], style: str) -> None:
    interval = " to ".join(format(end, style) for end in figure["interval"] or ())
    print(f"{label:<30}{figure['mean']:>8{style}}" + f"  [{interval}]" * bool(interval))


def _rules(asked: SolveSettings) -> str:
    bonus = " with the stock bonus" * asked.goal.stock_bonus
    return f"{RULE_SETS[asked.goal.rules]} rules{bonus}{asked.size.suffix}"


def _value(value: float, goal: Goal) -> str:
    return f"{value:.4f}" if goal.objective == "score" else f"{value:.3%}"
