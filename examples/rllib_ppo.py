"""RLlib's PPO on Golf, with action masks, in one process. Needs `pip install "ray[rllib]"`."""

import os
import tempfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import torch
import typer

import golf_envs


def make_env(options: dict) -> gym.Env:
    env = gym.make(
        "golf_envs:GolfSolitaire-v0", observation="floats", on_illegal="raise", **options
    )
    env = gym.wrappers.TransformReward(env, lambda reward: 0.1 * reward)  # A hole pays up to 35.
    return golf_envs.MaskInObservation(env, key="observations")


def keep_ray_local(home: str) -> None:
    """Ray reads these as it is imported. Leave this out to train on a cluster."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Loopback only, on Linux too.
    # Even with statistics off, Ray asks cloud metadata addresses where it is, unless it finds this.
    os.environ["HOME"] = home
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")


def train(options: dict, steps: int, seed: int) -> tuple[torch.nn.Module, int]:
    """The network, and the steps that it took."""
    import ray
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.rl_module.rl_module import RLModuleSpec
    from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule

    ray.init("local", num_cpus=1, num_gpus=0, resources={"TPU": 0}, include_dashboard=False)
    ray.tune.register_env("golf", make_env)
    network = {"fcnet_hiddens": [128, 64], "fcnet_activation": "relu", "vf_share_layers": True}
    config = (
        PPOConfig()
        .environment("golf", env_config=options)
        .env_runners(num_env_runners=0, num_envs_per_env_runner=32)
        .rl_module(rl_module_spec=RLModuleSpec(ActionMaskingTorchRLModule, model_config=network))
        .training(lr=1e-3, gamma=1.0, lambda_=0.8, use_kl_loss=False, entropy_coeff=0.01)
        .training(train_batch_size_per_learner=4096, minibatch_size=512, num_epochs=2)
        .debugging(seed=int(np.random.SeedSequence(seed).generate_state(1)[0]) // 2)
    )
    algorithm = config.build_algo()
    for _ in range(max(1, steps // config.train_batch_size_per_learner)):
        taken = algorithm.train()["num_env_steps_sampled_lifetime"]
    module = algorithm.get_module()
    algorithm.stop()
    ray.shutdown()
    return module, taken


def main(
    task: str = "golf-small-v1", seed: int = 0, out: str = "runs/rllib_ppo", steps: int = 100_000
):
    run = golf_envs.Experiment(f"{out}/{task}/seed-{seed}", task, track="plain")
    with tempfile.TemporaryDirectory() as home:
        keep_ray_local(home)
        module, taken = train(run.options, steps, seed)

        def act(observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> torch.Tensor:
            seen = {"observations": torch.tensor(observations), "action_mask": torch.tensor(masks)}
            return module.forward_inference({"obs": seen})["action_dist_inputs"].argmax(dim=1)

        result = run.test(taken, golf_envs.make_agent(act, make_env(run.options).unwrapped))
    print("test:", result)
    return result


if __name__ == "__main__":
    typer.run(main)
