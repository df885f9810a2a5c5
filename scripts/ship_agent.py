"""Measure a finished run on a suite, and copy it into agents/ with its card.

python scripts/ship_agent.py runs/golf_ppo golf-strict-v1 ppo "What it is."
"""

from pathlib import Path

import numpy as np
import typer

from golf_envs import evaluate
from golf_envs.agents.cards import AgentCard
from golf_envs.agents.networks.weights import WeightsHeader, read_tensors, write_tensors
from golf_envs.agents.provenance import RUN_CARD
from golf_envs.cli.options import parse_settings
from golf_envs.core.files import shipped
from golf_envs.core.schemas import read_yaml, write_yaml
from golf_envs.games.registry import find_game
from golf_envs.training.config_files import find_config, open_config
from golf_envs.training.run_folder import CONFIG

_OF_RUNS = {"env": None, "opponents": None, "validation": None}
"""A shipped agent's games are those of `built_for` and `also_for`."""


def main(
    run: Path,
    suite: str,
    name: str,
    description: str,
    half: bool = False,
    also_for: list[str] | None = None,
) -> None:
    """RUN bears the name of the shipped config that it was trained from, unchanged.

    --half stores and measures the weights as float16. --also-for KEY=VALUE goes in the card.
    """
    card, config = read_yaml(AgentCard, run / RUN_CARD), find_config(run.name)
    if open_config(config) != open_config(run / CONFIG):
        raise SystemExit(f"{run} was not trained from {config} as that now stands")
    assert card.training and card.weights
    target = shipped("agents") / card.game / run.name.removeprefix(f"{card.game}_")
    weights = target.with_suffix(".safetensors")
    header, tensors = read_tensors(run / card.weights, WeightsHeader)
    precision = np.float16 if half else np.float32
    write_tensors(weights, header, {key: each.astype(precision) for key, each in tensors.items()})
    row = evaluate(f"{run}@weights={weights}", suite, bound_episodes=0).results[0]
    assert row.ci95
    opponent = find_game(card.game)[0].default_opponent
    measure = f"mean reward a hole against {opponent}" if opponent else "cards left"
    interval = f"95% interval {row.ci95[0]:.3f} to {row.ci95[1]:.3f}"
    changes = {
        "name": name,
        "description": description,
        "weights": weights.name,
        "also_for": parse_settings(also_for) or None,
        "training": card.training.model_copy(update={"config": run.name} | _OF_RUNS),
        "result": f"{row.mean:.3f} {measure} ({interval}) on the {row.episodes:,} deals of {suite}",
    }
    write_yaml(card.model_copy(update=changes), target.with_suffix(".yaml"))
    print(changes["result"])


if __name__ == "__main__":
    typer.run(main)
