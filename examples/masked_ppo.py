"""PPO with action masks on Golf, in one file: the native vector env, floats and plain torch."""

import gymnasium as gym
import numpy as np
import torch
import typer
from torch import Tensor, nn

import golf_envs

ROLLOUT, MINIBATCH = 32, 1024
LEARNING_RATE, GAE_LAMBDA, CLIP, ENTROPY_BONUS = 3e-3, 0.8, 0.2, 0.01
REWARD_SCALE = 0.1  # A hole pays up to 35.


def masked_log_softmax(logits: Tensor, masks: Tensor) -> Tensor:
    """An ended row has no legal action. Filling with -inf would make it NaN; this is uniform."""
    return logits.masked_fill(masks == 0, -1e9).log_softmax(dim=-1)


class ActorCritic(nn.Module):
    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU())
        self.actor, self.critic = nn.Linear(64, actions), nn.Linear(64, 1)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.body(observations)
        return masked_log_softmax(self.actor(hidden), masks), self.critic(hidden)[:, 0]

    @torch.no_grad()
    def act(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> Tensor:
        """This method makes the network an agent. Taking `keys` asks for batches."""
        return self(torch.as_tensor(observations), torch.as_tensor(masks))[0].argmax(dim=1)


def main(
    task: str = "golf-small-v1",
    seed: int = 0,
    out: str = "runs/masked_ppo",
    steps: int = 2_000_000,
    num_envs: int = 512,
):
    run = golf_envs.Experiment(f"{out}/{task}/seed-{seed}", task, track="plain")
    torch.manual_seed(seed)
    envs = gym.make_vec(
        run.env_id, num_envs, observation="floats", on_illegal="raise", **run.options
    )
    inputs, choices = envs.single_observation_space.shape[0], envs.single_action_space.n
    network = ActorCritic(inputs, choices)
    agent = golf_envs.make_agent(network, envs)  # It is shown floats, as these envs give.
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, eps=1e-5)

    shape = (ROLLOUT, num_envs)
    observations, masks = torch.zeros(*shape, inputs), torch.zeros(*shape, choices)
    actions = torch.zeros(shape, dtype=torch.long)
    log_probs, rewards, goes_on, advantages = torch.zeros(4, *shape)
    values = torch.zeros(ROLLOUT + 1, num_envs)

    # Env i is seeded seed + i, so neighbouring seeds would share their deals.
    observation, info = envs.reset(seed=int(np.random.SeedSequence(seed).generate_state(1)[0]))
    updates = max(1, steps // (ROLLOUT * num_envs))
    for update in range(updates):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        with torch.no_grad():
            for t in range(ROLLOUT):
                observations[t] = torch.as_tensor(observation)
                masks[t] = torch.as_tensor(info["action_mask"])
                log_policy, values[t] = network(observations[t], masks[t])
                actions[t] = log_policy.exp().multinomial(1)[:, 0]
                log_probs[t] = log_policy.gather(1, actions[t, :, None])[:, 0]
                observation, reward, terminated, _, info = envs.step(actions[t].numpy())
                rewards[t] = torch.as_tensor(reward * REWARD_SCALE)
                goes_on[t] = torch.as_tensor(~terminated)  # Episodes are never truncated.
            values[-1] = network(*map(torch.as_tensor, (observation, info["action_mask"])))[1]

        advantage = torch.zeros(num_envs)
        for t in reversed(range(ROLLOUT)):
            surprise = rewards[t] + goes_on[t] * values[t + 1] - values[t]
            advantages[t] = advantage = surprise + GAE_LAMBDA * goes_on[t] * advantage
        returns = advantages + values[:-1]

        # The step after an episode's last only resets that env, so leave it out.
        played = masks.any(dim=2).nonzero()
        for minibatch in played[torch.randperm(len(played))].chunk(1 + len(played) // MINIBATCH):
            at = minibatch.unbind(dim=1)
            log_policy, value = network(observations[at], masks[at])
            ratio = (log_policy.gather(1, actions[at][:, None])[:, 0] - log_probs[at]).exp()
            advantage = (advantages[at] - advantages[at].mean()) / (advantages[at].std() + 1e-8)
            gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            entropy = -(log_policy.exp() * log_policy).sum(dim=1)
            loss = 0.5 * (value - returns[at]) ** 2 - gain - ENTROPY_BONUS * entropy
            optimiser.zero_grad()
            loss.mean().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimiser.step()
        taken = (update + 1) * ROLLOUT * num_envs
        if update % 20 == 0 or update == updates - 1:
            print(f"{taken:>9,} steps:", run.validate(taken, agent, loss=loss.mean()))

    result = run.test(taken, agent)
    print("test:", result)
    return result


if __name__ == "__main__":
    typer.run(main)
