"""The stage that fits a policy to a teacher's demonstrations."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.utils import update_learning_rate
from torch.nn.functional import huber_loss

from golf_envs.agents.networks.moves import Moves, MoveScorer
from golf_envs.training.config import Imitation
from golf_envs.training.demonstrations import Demonstrations, demonstration_parts, joined
from golf_envs.training.muon import Muon
from golf_envs.training.ppo import NetworkPolicy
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
        metrics = _fit(trainee, shown, imitation, epoch)
        run_state.epochs += 1
        yield Update("imitation", epoch + 1, imitation.epochs, metrics=metrics, validate=True)


def _fit(
    trainee: Trainee, shown: Demonstrations, imitation: Imitation, epoch: int
) -> dict[str, float]:
    """One pass over the positions. It also fits the value, so that PPO can start from it."""
    policy, size = trainee.policy, imitation.batch_size
    order = trainee.seed(Stream.EPOCHS, epoch).permutation(len(shown["masks"]))
    batches = [order[first : first + size] for first in range(0, len(order), size)]
    totals = torch.zeros(3, dtype=torch.float64)
    policy.set_training_mode(True)
    inputs = _inputs(policy, shown, batches, trainee.config.threads)
    optimizers = [*_muon(policy, imitation), policy.optimizer]
    for index, (rows, seen) in enumerate(zip(batches, inputs, strict=True)):
        done = (epoch + index * size / len(order)) / imitation.epochs
        masks, preferences, returns = (
            torch.as_tensor(shown[name][rows], device=policy.device)
            for name in ("masks", "preferences", "returns")
        )
        if isinstance(policy, NetworkPolicy):
            log_probs, values = policy.outputs(seen, masks)
        else:
            seen = seen.to(policy.device)
            log_probs = policy.get_distribution(seen, masks).distribution.logits
            values = policy.predict_values(seen)
        losses = _losses(log_probs, preferences, imitation.temperature)
        loss = losses.mean() + imitation.vf_coef * (values[:, 0] - returns).square().mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(policy.parameters(), _MAX_GRAD_NORM)
        for optimizer in optimizers:
            update_learning_rate(optimizer, imitation.learning_rate.at(done))
            optimizer.step()
            optimizer.zero_grad()  # At once, so that Adam passes over Muon's weights.
        has_choice = masks.sum(1) > 1
        chosen = preferences.gather(1, log_probs.argmax(1, keepdim=True))[:, 0]
        agrees = has_choice & (chosen == preferences.amax(1))
        totals += torch.stack([losses.detach(), agrees, has_choice]).sum(1).cpu()
    total_loss, agreed, choices = totals.tolist()
    return {
        "imitation/epoch": epoch + 1,
        "imitation/loss": total_loss / max(choices, 1),
        "imitation/agreement": agreed / max(choices, 1),
    }


def _muon(policy: Any, imitation: Imitation) -> list[torch.optim.Optimizer]:
    """For the hidden layers' weights. Its momentum starts afresh, so there is none to save."""
    if imitation.optimizer != "muon":
        return []
    weights = policy.named_parameters()
    hidden = [each for name, each in weights if name.endswith("_weight") and "_out_" not in name]
    return [Muon(hidden, policy.backend.precision)]


def _inputs(
    policy: Any, shown: Demonstrations, batches: list[np.ndarray], threads: int
) -> Iterator[Any]:
    """Each batch's observations or, if the network scores moves, those moves, listed in threads."""
    network = policy.network if isinstance(policy, NetworkPolicy) else None
    observations = shown["observations"]
    if not isinstance(network, MoveScorer):
        yield from (torch.as_tensor(observations[rows]) for rows in batches)
        return

    def listed(rows: np.ndarray) -> Moves:
        seen = network.read(observations[rows])
        if "moves" in shown:
            return policy.network.chosen_moves(seen, shown["moves"][rows])
        return network.moves(seen)

    with ThreadPoolExecutor(threads) as pool:
        for first in range(0, len(batches), 4 * threads):
            some = batches[first : first + 4 * threads]
            yield from pool.map(listed, some)


def _losses(log_probs: torch.Tensor, preferences: torch.Tensor, temperature: float) -> torch.Tensor:
    if not temperature:
        return -log_probs.gather(1, preferences.argmax(1, keepdim=True))[:, 0]
    # A divergence between policies would teach next to nothing about how bad the bad moves are.
    valued = preferences.isfinite()
    count = valued.sum(1, keepdim=True)
    gaps = (log_probs - preferences / temperature).where(valued, 0)
    errors = (gaps - gaps.sum(1, keepdim=True) / count).where(valued, 0)
    return huber_loss(errors, torch.zeros_like(errors), reduction="none").sum(1)
