"""Tianshou's DQN on Golf, with action masks. Needs `pip install tianshou`."""

import gymnasium as gym
import numpy as np
import torch
import typer
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import golf_envs

NUM_ENVS = 32


def make_env(run: golf_envs.Experiment) -> gym.Env:
    """Tianshou's Q-learning looks for observations of the form {"obs", "mask"}."""
    env = gym.make(run.env_id, observation="floats", on_illegal="raise", **run.options)
    masks = gym.spaces.MultiBinary(int(env.action_space.n))
    return gym.wrappers.TransformObservation(
        env,
        lambda observation: {"obs": observation, "mask": env.unwrapped.action_masks()},
        gym.spaces.Dict(obs=env.observation_space, mask=masks),
    )


def main(
    task: str = "golf-small-v1", seed: int = 0, out: str = "runs/tianshou_dqn", steps: int = 20_000
):
    run = golf_envs.Experiment(f"{out}/{task}/seed-{seed}", task, track="plain")
    torch.manual_seed(seed)
    np.random.seed(seed)
    env, envs = make_env(run), DummyVectorEnv([lambda: make_env(run)] * NUM_ENVS)
    envs.seed(np.random.SeedSequence(seed).generate_state(NUM_ENVS).tolist())
    network = Net(
        state_shape=env.observation_space["obs"].shape,
        action_shape=env.action_space.n,
        hidden_sizes=[128, 64],
    )
    policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.1)
    algorithm = DQN(
        policy=policy,
        optim=AdamOptimizerFactory(lr=5e-4),
        gamma=0.9,
        n_step_return_horizon=3,
        target_update_freq=200,
    )
    buffer = VectorReplayBuffer(20_000, NUM_ENVS)  # The trainer copies it after each collection.
    # With exploration_noise, the random actions are drawn from the mask too.
    collector = Collector(algorithm, envs, buffer, exploration_noise=True)
    algorithm.run_training(
        OffPolicyTrainerParams(
            training_collector=collector,
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=64 * NUM_ENVS,
            batch_size=128,
            update_step_num_gradient_steps_per_sample=1 / 32,
            show_progress=False,
        )
    )

    @torch.no_grad()
    def act(observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        return policy(Batch(obs=Batch(obs=observations, mask=masks), info={})).act

    agent = golf_envs.make_agent(act, env.unwrapped)
    result = run.test(collector.collect_step, agent)
    print("test:", result)
    return result


if __name__ == "__main__":
    typer.run(main)
