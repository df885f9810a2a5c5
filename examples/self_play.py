"""Kargo self-play on the simulator: one network sits in every seat, and learns from all by PPO."""

import numpy as np
import torch
import typer
from torch import Tensor, nn

import golf_envs

ONE_RANDOM_HOLE = {"holes": 1, "course": "random", "first_hole": "random"}
MINIBATCH, LEARNING_RATE, GAE_LAMBDA, CLIP, ENTROPY_BONUS = 1024, 3e-3, 0.8, 0.2, 0.01


class ActorCritic(nn.Module):
    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU())
        self.actor, self.critic = nn.Linear(64, actions), nn.Linear(64, 1)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.body(observations)
        logits = self.actor(hidden).masked_fill(masks == 0, -1e9)
        return logits.log_softmax(dim=1), self.critic(hidden)[:, 0]

    @torch.no_grad()
    def act(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> Tensor:
        return self(torch.as_tensor(observations), torch.as_tensor(masks))[0].argmax(dim=1)


@torch.no_grad()
def play(sim: golf_envs.Simulator, states, network: nn.Module) -> list[Tensor]:
    """Play every row to its end. Gives what PPO needs of each move, whichever seat made it."""
    turns = []
    while len(rows := np.flatnonzero(~states.over)):
        observations, masks = map(torch.as_tensor, sim.observe(states[rows]))
        log_policy, values = network(observations, masks)
        chosen = log_policy.exp().multinomial(1)
        actions, seats = np.zeros(len(states), int), states.to_move[rows]
        actions[rows] = chosen[:, 0].numpy()
        rewards = torch.as_tensor(sim.step(states, actions))  # One column a seat.
        move = (observations, masks, chosen, log_policy.gather(1, chosen)[:, 0])
        turns.append(((rows, seats), values, rewards, move))

    # A seat's move leads to that seat's next turn, and earns all that the seat is paid in between.
    # So go backwards, keeping a lambda-return for each seat of each row.
    ahead, moves = torch.zeros(len(states), sim.players), []
    for movers, values, rewards, move in reversed(turns):
        ahead += rewards
        returns = ahead[movers]
        ahead[movers] = torch.lerp(values, returns, GAE_LAMBDA)
        moves.append((*move, returns, returns - values))
    return [torch.cat(column) for column in zip(*moves, strict=True)]


def learn(network: nn.Module, optimiser: torch.optim.Optimizer, moves: list[Tensor]) -> None:
    count = len(moves[0])
    for minibatch in torch.randperm(count).chunk(1 + count // MINIBATCH):
        observations, masks, chosen, log_probs, returns, advantages = (m[minibatch] for m in moves)
        log_policy, values = network(observations, masks)
        ratio = (log_policy.gather(1, chosen)[:, 0] - log_probs).exp()
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        gain = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
        entropy = -(log_policy.exp() * log_policy).sum(dim=1)
        optimiser.zero_grad()
        (0.5 * (values - returns) ** 2 - gain - ENTROPY_BONUS * entropy).mean().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 0.5)
        optimiser.step()


def main(
    updates: int = 450, tables: int = 512, players: int = 2, seed: int = 0, episodes: int = 5_000
):
    torch.manual_seed(seed)
    options = {"players": players, **ONE_RANDOM_HOLE}
    sim = golf_envs.Simulator("Kargo-v1", observation="floats", **options)
    network = ActorCritic(sim.observation_space.shape[0], sim.action_space.n)
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, eps=1e-5)

    states, steps = sim.start(tables, seed=seed), 0
    for update in range(updates):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        moves = play(sim, states, network)
        learn(network, optimiser, moves)
        sim.restart(states)
        steps += len(moves[0])
        if update % 20 == 19:
            print(f"{steps:,} moves played, lately {len(moves[0]) / tables:.1f} a hole")

    agents = {"self_play": golf_envs.make_agent(network, sim), "greedy": "greedy"}
    suite = f"kargo-{players}p-v2"  # Against `heuristic`, which the network has never met.
    report = golf_envs.evaluate(agents, suite, episodes=episodes, baseline="greedy")
    print(report)
    return report


if __name__ == "__main__":
    typer.run(main)
