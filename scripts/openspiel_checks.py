"""The figures of docs/openspiel.md: OpenSpiel's own algorithms, run on our games.

python scripts/openspiel_checks.py exploitability cfr ismcts deep-cfr

OpenSpiel's Deep CFR also needs torch and dm-tree.
"""

import time

import numpy as np
import pyspiel
import typer
from open_spiel.python.algorithms import exploitability, ismcts, mcts

import golf_envs
from golf_envs.openspiel import to_agent, to_policy

MINI = pyspiel.load_game("python_kargo", {"preset": "mini"})


def compare_exploitability() -> None:
    for name in ("heuristic", "nash"):
        theirs = exploitability.exploitability(MINI, to_policy(name, MINI))
        print(f"{name}: theirs {theirs:.12f}, ours {golf_envs.exploitability(name).value:.12f}")


def run_cfr() -> None:
    solver = pyspiel.CFRPlusSolver(MINI)
    for iteration in range(1, 31):
        solver.evaluate_and_update_policy()
        if iteration in (1, 10, 30):
            found = pyspiel.exploitability(MINI, solver.average_policy())
            print(f"CFR+ after {iteration}: {found:.6f}")


def run_ismcts() -> None:
    game, dice = pyspiel.load_game("python_kargo"), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, dice), 1.0, 20, random_state=dice)
    print(golf_envs.evaluate(to_agent(bot, game), "Kargo-v1", opponents="random", episodes=10))


def run_deep_cfr() -> None:
    from open_spiel.python.pytorch.deep_cfr import DeepCFRSolver

    solver = DeepCFRSolver(
        MINI,
        policy_network_layers=(64, 64),
        advantage_network_layers=(64, 64),
        num_iterations=8,
        num_traversals=100,
        learning_rate=3e-3,
        batch_size_advantage=128,
        batch_size_strategy=128,
        memory_capacity=50_000,
        policy_network_train_steps=1000,
        advantage_network_train_steps=150,
    )
    solver.solve()
    print(f"Deep CFR: {golf_envs.exploitability(to_agent(solver, MINI)).value:.4f}")


def main(checks: list[str]) -> None:
    known = {
        "exploitability": compare_exploitability,
        "cfr": run_cfr,
        "ismcts": run_ismcts,
        "deep-cfr": run_deep_cfr,
    }
    for check in checks:
        start = time.process_time()
        known[check]()
        print(f"{check}: {time.process_time() - start:.0f} CPU seconds")


if __name__ == "__main__":
    typer.run(main)
