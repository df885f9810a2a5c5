"""Torch policies as agents."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import torch

from golf_envs.agents.base import Agent
from golf_envs.agents.networks.weights import WeightsHeader, read_tensors
from golf_envs.core.game import Game
from golf_envs.core.importing import names_code, source_files
from golf_envs.training.config import Policy
from golf_envs.training.policies import Recipe, build_policy, load_weights, policy_recipe


class PolicyAgent(Agent):
    """Takes the policy's likeliest legal action."""

    def __init__(self, game: Game, policy: Any) -> None:
        super().__init__(game)
        self.policy = policy

    def choose(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        actions, rows = masks.argmax(axis=1), np.flatnonzero(masks.sum(axis=1) > 1)
        if len(rows):
            self.policy.set_training_mode(False)
            with torch.no_grad():
                seen = torch.as_tensor(observations[rows], device=self.policy.device)
                chosen = self.policy.get_distribution(seen, masks[rows]).mode()
            actions[rows] = chosen.cpu().numpy()
        return actions


class CustomPolicyAgent(PolicyAgent):
    """A run with a policy class of the user's own, who must name that class to open it."""

    def __init__(
        self, game: Game, seed: int | None, weights: str | os.PathLike[str], policy: Any = None
    ) -> None:
        header, tensors = read_tensors(weights, WeightsHeader)
        if isinstance(policy, type):
            recipe: Recipe = (policy, header.options)
        elif isinstance(policy, str) and names_code(policy):
            recipe = policy_recipe(game, Policy(network=policy, options=header.options))
        else:
            raise ValueError(
                f"{weights}: was trained with the policy class {header.network!r}. Opening it runs "
                "that code, so name the class yourself: RUN@policy=FILE.py:CLASS, or "
                "make_agent(RUN, env, policy=CLASS)"
            )
        super().__init__(game, build_policy(game, recipe))
        self.files = (Path(weights).absolute(), *source_files(recipe[0]))
        load_weights(self.policy, tensors, weights)
