"""Configs small enough to train in a second."""

import csv

from golf_envs.core.schemas import yaml_text
from golf_envs.training import train
from golf_envs.training.config_files import overridden

GOLF = {
    "game": "golf",
    "policy": {"network": "runs", "hidden": [16]},
    "ppo": {"total_timesteps": 2048, "n_envs": 32, "n_steps": 16, "batch_size": 128, "n_epochs": 1},
    "evaluation": {"every": 1024, "episodes": 50},
}
KARGO = GOLF | {
    "game": "kargo",
    "env": {"holes": 1, "course": "random", "first_hole": "random"},
    "policy": {"network": "routes", "hidden": [16]},
}
SMALL = {"columns": 4, "depth": 3, "stock_size": 8}
POLICY_CODE = """
from pathlib import Path
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

Path(__file__).with_suffix(".ran").touch()

class Small(MaskableActorCriticPolicy):
    def __init__(self, *arguments, width):
        super().__init__(*arguments, net_arch=[width])
"""


def write(folder, base=GOLF, settings=None):
    path = folder / "tiny.yaml"
    path.write_text(yaml_text(overridden(base, settings or {})))
    return path


def trained(tmp_path, base=GOLF, settings=None, out="run", **arguments):
    return train(write(tmp_path, base, settings), out=tmp_path / out, **arguments)


def column(run, name):
    with (run / "progress.csv").open() as table:
        return [float(row[name]) for row in csv.DictReader(table) if row[name]]
