"""What SB3 and torch promise their users, in our runs and policies."""

import copy

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from torch.overrides import TorchFunctionMode

from golf_envs import make_agent
from golf_envs.training import MaskableDQN, MaskableRecurrentPPO
from golf_envs.training.muon import Muon
from golf_envs.training.policies import masked_logits
from tests.tables import golf
from tests.training.tiny import GOLF, KARGO, column, trained

STEPS = {"total_timesteps": 1024, "n_envs": 32}
PLAIN = {name: GOLF[name] for name in ("game", "policy", "evaluation")}
PPO = PLAIN | {"ppo": GOLF["ppo"] | STEPS | {"n_steps": 8}}
DQN = PLAIN | {"dqn": STEPS | {"learning_starts": 64, "batch_size": 32, "buffer_size": 1024}}
LSTM = PLAIN | {"policy": {"network": "lstm", "hidden": [16]}, "recurrent_ppo": PPO["ppo"]}
RUNS = {
    "ppo": (PPO, MaskablePPO),
    "dqn": (DQN, MaskableDQN),
    "recurrent_ppo": (LSTM, MaskableRecurrentPPO),
}

CODE = """
from pathlib import Path
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import CheckpointCallback

class Saves(CheckpointCallback):
    def __init__(self):
        super().__init__(24, Path(__file__).parent)

    def _on_rollout_start(self):
        self.logger.record("seen/total", self.locals["total_timesteps"])
        self.logger.record("seen/models_total", self.model._total_timesteps)
        left = self.model._current_progress_remaining
        self.logger.record("seen/all", left + self.model.num_timesteps / 1024)

class Unmasked(MaskableActorCriticPolicy):
    def forward(self, obs, deterministic=False, action_masks=None):
        return super().forward(obs, deterministic)
"""


def code(tmp_path, name):
    (tmp_path / "code.py").write_text(CODE)
    return f"{tmp_path}/code.py:{name}"


class Doubles(TorchFunctionMode):
    """Lists the calls that put float64 on a device, which Apple's MPS refuses."""

    def __init__(self):
        super().__init__()
        self.calls = set()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        if "device" in (kwargs or {}) and getattr(result, "dtype", None) == torch.float64:
            self.calls.add(function)
        return result


@pytest.mark.parametrize("key", RUNS)
def test_a_callback_sees_the_whole_run_and_its_zip_learns_on(tmp_path, key):
    (config, algorithm), saves = RUNS[key], code(tmp_path, "Saves")
    run = trained(tmp_path, config, {"callbacks": [saves]}, trust=[saves])
    assert set(column(run, "seen/total")) == set(column(run, "seen/models_total")) == {1024}
    np.testing.assert_allclose(column(run, "seen/all"), 1)

    env, path = golf(on_illegal="raise"), tmp_path / "rl_model_768_steps.zip"
    model = algorithm.load(path, env, batch_size=8)
    saved = copy.deepcopy(model.policy.state_dict())
    torch.testing.assert_close(make_agent(path, env).policy.state_dict(), saved)
    with Doubles() as doubles:
        model.learn(96, reset_num_timesteps=False)
    assert not doubles.calls
    assert any(not each.equal(saved[name]) for name, each in model.policy.state_dict().items())
    for part in (model.policy, getattr(model, "q_net", model.policy)):
        part.save(tmp_path / "policy.pt")
        loaded = type(part).load(tmp_path / "policy.pt")
        torch.testing.assert_close(loaded.state_dict(), part.state_dict())


def test_no_float64_goes_to_the_device_in_imitation_or_kargo(tmp_path):
    imitation = {"teacher": "greedy", "episodes": 8, "epochs": 1, "optimizer": "muon"}
    with Doubles() as doubles:
        trained(tmp_path, KARGO, {"imitation": imitation, "ppo.total_timesteps": 512})
    assert not doubles.calls


@pytest.mark.parametrize("key", RUNS)
def test_a_run_that_diverges_fails(tmp_path, key):
    with pytest.raises(ValueError, match="training diverged"):
        trained(tmp_path, RUNS[key][0], {f"{key}.learning_rate": 1e5 if "rec" in key else 100})


def test_a_run_whose_policy_ignores_the_mask_fails(tmp_path):
    policy = code(tmp_path, "Unmasked")
    with pytest.raises(ValueError, match="made an illegal move"):
        trained(tmp_path, PPO | {"policy": {"network": policy}}, trust=[policy])


@pytest.mark.parametrize("size", [1, 1e9, 1e38, torch.inf])
def test_masks_hold_however_large_the_logits(size):
    generator = torch.Generator().manual_seed(0)
    logits = torch.randn(200, 8, generator=generator) * size
    masks = torch.eye(8)[torch.randint(8, (200, 2), generator=generator)].amax(1)
    probabilities = masked_logits(logits, masks.numpy()).softmax(1)
    torch.testing.assert_close((probabilities * masks).sum(1), torch.ones(200))


@pytest.mark.parametrize("shape", [(12, 40), (40, 12)])
def test_muon_is_torchs_in_bfloat16_and_near_it_in_float32(shape):
    settings = {"weight_decay": 0, "momentum": 0.9, "adjust_lr_fn": "match_rms_adamw"}
    theirs, half, single = matrices = [torch.zeros(shape, requires_grad=True) for _ in range(3)]
    optimizers = (
        torch.optim.Muon([theirs], **settings),
        Muon([half], torch.bfloat16),
        Muon([single], torch.float32),
    )
    for gradient in torch.randn(3, *shape, generator=torch.Generator().manual_seed(0)):
        for matrix, optimizer in zip(matrices, optimizers, strict=True):
            matrix.grad, optimizer.param_groups[0]["lr"] = gradient.clone(), 0.01
            optimizer.step()
    torch.testing.assert_close(half, theirs, rtol=0, atol=1e-7)
    assert 1e-4 < (single - theirs).norm() / theirs.norm() < 0.05


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_muon_computes_in_the_policys_precision(tmp_path, monkeypatch, precision):
    seen = set()
    spied = "golf_envs.training.muon._orthogonalised"
    monkeypatch.setattr(spied, lambda matrix: seen.add(matrix.dtype) or matrix)
    imitation = {"teacher": "greedy", "episodes": 8, "epochs": 1, "optimizer": "muon"}
    trained(tmp_path, PLAIN, {"imitation": imitation, "policy.precision": precision})
    assert seen == {getattr(torch, precision)}
