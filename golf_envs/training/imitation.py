"""Fitting a policy to a teacher's lessons."""

from typing import Any

import numpy as np
import torch
from stable_baselines3.common.utils import update_learning_rate
from torch.nn.functional import huber_loss

from golf_envs.training.config import Imitation
from golf_envs.training.lessons import Lessons

_MAX_GRAD_NORM = 1.0


def imitate(
    policy: Any, lessons: Lessons, imitation: Imitation, epoch: int, generator: np.random.Generator
) -> dict[str, float]:
    """One pass over the lessons. It also fits the value, so that PPO can start from it."""
    policy.set_training_mode(True)
    order = generator.permutation(len(lessons["masks"]))
    total_loss = agreed = choices = 0.0
    for first in range(0, len(order), imitation.batch_size):
        done = (epoch + first / len(order)) / imitation.epochs
        update_learning_rate(policy.optimizer, imitation.learning_rate.at(done))
        rows = order[first : first + imitation.batch_size]
        batch = {
            name: torch.as_tensor(each[rows], device=policy.device)
            for name, each in lessons.items()
        }
        observations, masks, preferences = (
            batch["observations"],
            batch["masks"],
            batch["preferences"],
        )
        log_chances = policy.get_distribution(observations, masks).distribution.logits
        losses = _losses(log_chances, preferences, imitation.temperature)
        loss = losses.mean()
        if imitation.vf_coef:
            errors = policy.predict_values(observations)[:, 0] - batch["returns"]
            loss = loss + imitation.vf_coef * errors.square().mean()
        policy.optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(policy.parameters(), _MAX_GRAD_NORM)
        policy.optimizer.step()
        has_choice = masks.sum(1) > 1
        chosen = preferences.gather(1, log_chances.argmax(1, keepdim=True))[:, 0]
        total_loss += losses.detach().sum().item()
        agreed += (has_choice & (chosen == preferences.amax(1))).sum().item()
        choices += has_choice.sum().item()
    return {
        "imitation/epoch": epoch + 1,
        "imitation/loss": total_loss / max(choices, 1),
        "imitation/agreement": agreed / max(choices, 1),
    }


def _losses(
    log_chances: torch.Tensor, preferences: torch.Tensor, temperature: float
) -> torch.Tensor:
    if not temperature:
        return -log_chances.gather(1, preferences.argmax(1, keepdim=True))[:, 0]
    # A divergence between policies would teach next to nothing about how bad the bad moves are.
    valued = preferences.isfinite()
    count = valued.sum(1, keepdim=True)
    gaps = (log_chances - preferences / temperature).where(valued, 0)
    errors = (gaps - gaps.sum(1, keepdim=True) / count).where(valued, 0)
    return huber_loss(errors, torch.zeros_like(errors), reduction="none").sum(1)
