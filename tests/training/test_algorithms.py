"""`MaskableDQN` and `MaskableRecurrentPPO` by themselves, on envs that are not ours."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import RecurrentPPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3 import DQN
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env

from golf_envs.training import MaskableDQN, MaskableRecurrentPPO


class Cue(gym.Env):
    """Shows one of two cues at first, and pays for naming it at the third step.

    With `masked`, one of two further actions is illegal at each step, as the observation shows.
    """

    action_space = gym.spaces.Discrete(4)

    def __init__(self, masked=True, as_dict=False, limit=3):
        self.masked, self.as_dict, self.limit = masked, as_dict, limit
        box = gym.spaces.Box(-1, 3, (3,))
        self.observation_space = gym.spaces.Dict(seen=box) if as_dict else box

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue, self.turn = self.np_random.integers(2), 0
        return self._look(), {}

    def step(self, action):
        assert self.action_masks()[action]
        self.turn += 1
        reward = float(self.turn == 3 and action == self.cue)
        seen, info = self._look(), {"action_mask": self.action_masks()}
        return seen, reward, self.turn == 3, self.turn == self.limit < 3, info

    def action_masks(self):
        return np.arange(4) != (2 + self.barred if self.masked else -1)

    def _look(self):
        self.barred = self.np_random.integers(2)
        seen = np.float32([(2 * self.cue - 1) * (self.turn == 0), self.turn, self.barred])
        return {"seen": seen} if self.as_dict else seen


def cues(count=4, **options):
    return make_vec_env(lambda: Cue(**options), count, seed=0)


class SameSamples(BaseCallback):
    """The parent spends random numbers on exploring even when it never explores."""

    def _on_step(self):
        np.random.seed(self.num_timesteps)
        return True


@pytest.mark.parametrize(
    ("policy", "n_steps", "options"),
    [
        ("MlpPolicy", 1, {}),
        ("MlpPolicy", 2, {}),
        ("MlpPolicy", 3, {"limit": 2}),
        ("MultiInputPolicy", 1, {"as_dict": True}),
    ],
)
def test_with_every_action_legal_dqn_is_its_parent(policy, n_steps, options):
    settings = {"learning_starts": 0, "exploration_initial_eps": 0, "exploration_final_eps": 0}
    settings |= {"n_steps": n_steps, "buffer_size": 52, "target_update_interval": 16, "seed": 0}
    settings |= {"gamma": 0.9, "train_freq": 2, "learning_rate": 1e-2}
    ours, theirs = (
        kind(policy, cues(masked=False, **options), **settings, **own).learn(96, SameSamples())
        for kind, own in ((MaskableDQN, {"double_q": False}), (DQN, {}))
    )
    torch.testing.assert_close(ours.policy.state_dict(), theirs.policy.state_dict())


@pytest.mark.parametrize(
    ("policy", "options"),
    [("MlpLstmPolicy", {"limit": 2}), ("MultiInputLstmPolicy", {"as_dict": True})],
)
def test_with_every_action_legal_recurrent_ppo_is_its_parent(policy, options):
    settings = {"n_steps": 8, "batch_size": 16, "n_epochs": 2, "seed": 0, "ent_coef": 0.1}
    settings |= {"policy_kwargs": {"lstm_hidden_size": 8, "net_arch": [8]}, "learning_rate": 1e-2}
    ours, theirs = (
        kind(policy, cues(masked=False, **options), **settings).learn(64)
        for kind in (MaskableRecurrentPPO, RecurrentPPO)
    )
    torch.testing.assert_close(ours.policy.state_dict(), theirs.policy.state_dict())


@pytest.mark.parametrize("double_q", [False, True])
def test_dqn_bootstraps_from_the_best_legal_action(double_q):
    model = MaskableDQN("MlpPolicy", cues(limit=2), double_q=double_q, n_steps=2, gamma=0.5, seed=0)
    model.learn(120)
    model.q_net = lambda seen: torch.tensor([[0.0, 1, 2, 0]] * len(seen))
    model.q_net_target = lambda seen: torch.tensor([[8.0, 10, 20, 30]] * len(seen))
    batch = model.replay_buffer.sample(200)
    two_is_barred = batch.next_observations[:, 2:] == 0
    best = torch.where(two_is_barred, 10 if double_q else 30, 20)
    steps = batch.next_observations[:, 1:2] - batch.observations[:, 1:2]
    torch.testing.assert_close(model._targets(batch), 0.5**steps * best)


def test_recurrent_ppo_learns_what_cannot_be_done_without_memory(tmp_path):
    settings = {"n_steps": 6, "batch_size": 192, "n_epochs": 2, "learning_rate": 0.02, "seed": 0}
    sizes = {"lstm_hidden_size": 16, "net_arch": []}
    model = MaskableRecurrentPPO("MlpLstmPolicy", cues(32), policy_kwargs=sizes, **settings)
    model.learn(4800).save(tmp_path / "model")
    model, env, state = MaskableRecurrentPPO.load(tmp_path / "model"), cues(50), None
    seen = env.reset()
    for _ in range(3):
        masks = np.stack(env.env_method("action_masks"))
        actions, state = model.predict(seen, state, deterministic=True, action_masks=masks)
        seen, rewards, _, _ = env.step(actions)
    assert rewards.all()  # Without memory, half would be right.
    for _ in range(2):
        assert evaluate_policy(model, cues(7), 50) == (1, 0)


class AsksFirst(BaseCallback):
    def _on_rollout_start(self):
        states = self.model._last_lstm_states
        self.model.policy(torch.zeros(4, 3), states, torch.zeros(4), deterministic=True)

    def _on_step(self):
        self._on_rollout_start()
        return True


def test_a_callback_that_asks_the_recurrent_policy_changes_nothing():
    settings = {"n_steps": 2, "batch_size": 8, "n_epochs": 1, "seed": 0}
    settings |= {"policy_kwargs": {"lstm_hidden_size": 8, "net_arch": []}}
    asked, left_alone = (
        MaskableRecurrentPPO("MlpLstmPolicy", cues(), **settings).learn(80, callback)
        for callback in (AsksFirst(), None)
    )
    torch.testing.assert_close(asked.policy.state_dict(), left_alone.policy.state_dict())


def test_a_saved_dqn_opens_and_explores_among_the_legal_actions(tmp_path):
    MaskableDQN("MlpPolicy", cues(), n_steps=2, double_q=False).learn(120).save(tmp_path / "model")
    model = MaskableDQN.load(tmp_path / "model", cues()).learn(120)
    assert (model.double_q, model.replay_buffer.n_steps) == (False, 2)
    model.exploration_rate = 1.0
    actions, _ = model.predict(np.zeros((99, 3)), action_masks=[[1, 0, 0, 1]] * 99)
    assert set(actions) == {0, 3}


@pytest.mark.parametrize(
    ("kind", "policy"), [(MaskableDQN, "MlpPolicy"), (MaskableRecurrentPPO, "MlpLstmPolicy")]
)
def test_an_env_without_masks_is_refused(kind, policy):
    with pytest.raises(ValueError, match="action_masks"):
        kind(policy, "CartPole-v1").learn(1)
