"""The stage that fits a policy to a teacher's demonstrations."""

from collections.abc import Iterator
from typing import Any

import torch
from numpy.random import Generator
from stable_baselines3.common.utils import update_learning_rate
from torch.nn.functional import huber_loss

from golf_envs.training.config import Imitation
from golf_envs.training.demonstrations import Demonstrations, demonstration_parts, joined
from golf_envs.training.stage import Stream, Trainee, Update

_MAX_GRAD_NORM = 1.0


def imitate(trainee: Trainee) -> Iterator[Update]:
    imitation, run_state = trainee.config.imitation, trainee.run_state
    if imitation is None or run_state.epochs >= imitation.epochs:
        return
    parts = []
    for played, part in demonstration_parts(trainee, imitation):
        parts.append(part)
        yield Update("teacher", played, imitation.episodes)
    shown = joined(parts)
    parts.clear()
    if not len(shown["masks"]):
        raise ValueError(
            f"{trainee.folder.path}: the teacher was asked about no position; "
            "start again with more imitation episodes or a larger share"
        )
    for epoch in range(run_state.epochs, imitation.epochs):
        metrics = _fit(trainee.policy, shown, imitation, epoch, trainee.seed(Stream.EPOCHS, epoch))
        run_state.epochs += 1
        yield Update("imitation", epoch + 1, imitation.epochs, metrics=metrics, validate=True)


def _fit(
    policy: Any, shown: Demonstrations, imitation: Imitation, epoch: int, generator: Generator
) -> dict[str, float]:
    """One pass over the positions. It also fits the value, so that PPO can start from it."""
    policy.set_training_mode(True)
    order = generator.permutation(len(shown["masks"]))
    total_loss = agreed = choices = 0.0
    for first in range(0, len(order), imitation.batch_size):
        done = (epoch + first / len(order)) / imitation.epochs
        update_learning_rate(policy.optimizer, imitation.learning_rate.at(done))
        rows = order[first : first + imitation.batch_size]
        observations, masks, preferences, returns = (
            torch.as_tensor(shown[name][rows], device=policy.device)
            for name in ("observations", "masks", "preferences", "returns")
        )
        log_chances = policy.get_distribution(observations, masks).distribution.logits
        losses = _losses(log_chances, preferences, imitation.temperature)
        loss = losses.mean()
        if imitation.vf_coef:
            errors = policy.predict_values(observations)[:, 0] - returns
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
