"""TorchRL's PPO with action masks, on Golf's vector env or Kargo's PettingZoo table.

Needs `pip install torchrl`.
"""

from typing import Literal

import gymnasium as gym
import numpy as np
import torch
import typer
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.envs import EnvBase, GymWrapper, PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

import golf_envs

ONE_RANDOM_HOLE = {"holes": 1, "course": "random", "first_hole": "random"}


def train(env: EnvBase, seen: tuple, group: tuple, steps: int, batch_size: int) -> nn.Module:
    """`seen` is the observation's key. A table keeps its values under the name of a `group`."""
    names = ("action", "reward", "done", "terminated", "value")
    key = {name: (*group, name) for name in (*names, "logits", "action_mask", "mask")}
    inputs, actions = env.observation_spec[seen].shape[-1], env.full_action_spec[key["action"]].n
    network, critic = (MLP(inputs, outputs, num_cells=[64, 64]) for outputs in (actions, 1))
    actor = ProbabilisticActor(
        TensorDictModule(network, [seen], [key["logits"]]),
        in_keys={"logits": key["logits"], "mask": key["action_mask"]},
        out_keys=[key["action"]],
        distribution_class=lambda logits, mask: MaskedCategorical(logits, mask=mask.bool()),
        return_log_prob=True,
    )
    loss = ClipPPOLoss(actor, TensorDictModule(critic, [seen], [key["value"]]), reduction="none")
    loss.set_keys(**{name: key[name] for name in names})
    optimiser = torch.optim.Adam(loss.parameters(), lr=2e-3)
    sizes = {"frames_per_batch": batch_size, "total_frames": steps}
    for batch in Collector(env, actor, **sizes, auto_register_policy_transforms=False):
        with torch.no_grad():
            loss.value_estimator(batch)
        moved = batch.get(key["mask"], 1)  # Every seat of a table chooses, but only one moves.
        for _ in range(4):
            terms = loss(batch)
            optimiser.zero_grad()
            ((terms["loss_objective"] * moved).mean() + terms["loss_critic"].mean()).backward()
            optimiser.step()
    return network


def main(
    game: Literal["golf", "kargo"] = "golf",
    steps: int = 100_000,
    batch_size: int = 4096,
    seed: int = 0,
    task: str = "golf-small-v1",
    out: str = "runs/torchrl_ppo",
    episodes: int = 5000,
):
    """TASK and OUT are for Golf, and EPISODES for Kargo."""
    torch.manual_seed(seed)
    steps = max(1, steps // batch_size) * batch_size
    if game == "golf":
        run = golf_envs.Experiment(f"{out}/{task}/seed-{seed}", task, track="plain")
        # GymWrapper makes one unmasked step as it is built, so on_illegal cannot be "raise".
        env = gym.make_vec(
            run.env_id, 128, observation="floats", autoreset_mode="SameStep", **run.options
        )
        wrapped = GymWrapper(env, categorical_action_encoding=True)
        seen, group = ("observation",), ()
    else:
        env = golf_envs.KargoAEC(
            draw="no_stalling", observation="floats", on_illegal="raise", **ONE_RANDOM_HOLE
        )
        wrapped = PettingZooWrapper(env, use_mask=True, group_map={"seats": env.possible_agents})
        seen, group = ("seats", "observation", "observation"), ("seats",)
    wrapped.set_seed(int(np.random.SeedSequence(seed).generate_state(1)[0]))
    network = train(wrapped, seen, group, steps, batch_size)

    @torch.no_grad()
    def act(observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        return np.where(masks, network(torch.as_tensor(observations)), -np.inf).argmax(axis=1)

    agent = golf_envs.make_agent(act, env)
    if game == "golf":
        result = run.test(steps, agent)
    else:
        agents = {"torchrl_ppo": agent, "greedy": "greedy"}
        result = golf_envs.evaluate(agents, "kargo-2p-v2", episodes=episodes, baseline="greedy")
    print(result)
    return result


if __name__ == "__main__":
    typer.run(main)
