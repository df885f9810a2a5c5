"""Fit the costs of Golf's `king_aware` heuristic on training deals, and print them."""

import numpy as np
import typer
from scipy.optimize import differential_evolution

from golf_envs.core.streams import derive_seed
from golf_envs.evaluation.matches.playing import play_rotations
from golf_envs.games.golf.agents.heuristics import COSTS, KingAware
from golf_envs.games.golf.rules.game import Golf
from golf_envs.games.registry import make_game


def main(deals: int = 3000, generations: int = 20) -> None:
    game = make_game("golf")
    assert isinstance(game, Golf)
    agent = KingAware(game)

    def cards_left(costs: np.ndarray, stream: int = 0, episodes: int = deals) -> float:
        agent.costs = np.array(costs)
        played = play_rotations(game, [agent], derive_seed("training", stream), range(episodes))
        return played.results["value"].mean()

    bounds = [(0, 3), (0, 3), (0, 1), (0, 0.15), (0, 3), (0, 1), (0, 1), (0, 1)]
    fit = differential_evolution(
        cards_left, bounds, x0=COSTS, popsize=3, maxiter=generations, tol=0, polish=False, rng=0
    )
    print(f"COSTS = np.array({fit.x.round(3).tolist()})")
    print(f"{cards_left(fit.x, 1, 20_000):.2f} cards left on 20,000 other training deals")


if __name__ == "__main__":
    typer.run(main)
