"""All that a run needs to go on, in one file that is replaced whole."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import ConfigDict, Field

from golf_envs.agents.networks.weights import read_tensors, write_tensors
from golf_envs.core.schemas import FormatVersion, Schema

Tensors = dict[str, np.ndarray]


class RunState(Schema):
    """How far a run has got."""

    model_config = ConfigDict(frozen=False)

    format: FormatVersion = 1
    steps: int = Field(default=0, ge=0)
    epochs: int = Field(default=0, ge=0)
    """Of imitation."""
    seconds: float = 0.0
    log_rows: int = Field(default=0, ge=0)
    best_mean: float | None = None
    best_steps: int = 0


@dataclass
class Checkpoint:
    run_state: RunState
    policy: Tensors
    optimizer: Tensors
    best: Tensors
    pool: list[Tensors]

    def write(self, path: Path) -> None:
        parts = {"policy": self.policy, "optimizer": self.optimizer, "best": self.best}
        parts |= {f"pool{index:04}": weights for index, weights in enumerate(self.pool)}
        tensors = {f"{part}/{name}": each for part in parts for name, each in parts[part].items()}
        write_tensors(path, self.run_state, tensors)

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        run_state, tensors = read_tensors(path, RunState)
        parts: dict[str, Tensors] = defaultdict(dict)
        for key, tensor in tensors.items():
            part, _, name = key.partition("/")
            parts[part][name] = tensor
        pool = [parts[part] for part in sorted(parts) if part.startswith("pool")]
        return cls(run_state, parts["policy"], parts["optimizer"], parts["best"], pool)


def optimizer_tensors(optimizer: torch.optim.Optimizer) -> Tensors:
    return {
        f"{parameter}/{name}": torch.as_tensor(value).cpu().numpy()
        for parameter, state in optimizer.state_dict()["state"].items()
        for name, value in state.items()
        if value is not None
    }


def load_optimizer(optimizer: torch.optim.Optimizer, tensors: Tensors) -> None:
    state: dict[int, dict[str, Any]] = defaultdict(dict)
    parameters = [each for group in optimizer.param_groups for each in group["params"]]
    for key, tensor in tensors.items():
        parameter, _, name = key.partition("/")
        value, like = torch.tensor(tensor), parameters[int(parameter)]
        # Fused Adam takes its state to be laid out in memory as the parameter is.
        same = value.shape == like.shape
        state[int(parameter)][name] = torch.empty_like(like).copy_(value) if same else value
    optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(state)})
