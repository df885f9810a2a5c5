"""A planner for the `simulator` track: a value network, trained by one-step backups.

A position's target is its best action's value: a play is worth a card and the value of what it
leaves, and a draw is worth the values that each rank would leave, weighted by their chances.
The agent plays by the same backup.
"""

import numpy as np
import torch
import typer
from torch import Tensor, nn

import golf_envs

DRAW, RANKS, DEPTH, WIDTH = 7, 13, 5, 32
GAMES, EXPLORATION, VALIDATIONS = 512, 0.05, 4
PRECISION = torch.bfloat16 if "512" in torch.backends.cpu.get_cpu_capability() else torch.float32
CARD_KINDS = DEPTH * (RANKS + 1)
BENEATH = np.array(
    [
        [(beneath - rank) % RANKS if beneath else RANKS for beneath in range(RANKS + 1)]
        for rank in range(RANKS + 1)
    ]
)
"""For a card and the one beneath it: how many ranks up that is, or 13 if there is none."""


class Value(nn.Module):
    """The cards that will be left at the end, by a convolution over the ranks."""

    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Linear(CARD_KINDS + 4, WIDTH, bias=False)
        self.names = nn.Parameter(0.1 * torch.randn(RANKS + 1, WIDTH))
        self.rounds = nn.ModuleList(nn.Conv2d(WIDTH, WIDTH, (1, 3), padding=(0, 1)) for _ in "12")
        self.head = nn.Sequential(nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, 1))

    def forward(self, cards: Tensor, counts: Tensor) -> Tensor:
        table = torch.zeros(len(cards), RANKS + 1, CARD_KINDS + 4, dtype=torch.uint8)
        table.flatten(1).scatter_add_(1, cards, table.new_ones(1).expand_as(cards))
        table[:, 1:, CARD_KINDS:], table[:, 0] = counts, 0  # Rank 0 is no card.
        with torch.autocast("cpu", enabled=torch.float32 != PRECISION):
            ranks = (self.embedding(table.to(PRECISION)) + self.names.to(PRECISION)).relu_()
            ranks = ranks[None].permute(0, 3, 1, 2)  # The batch as one image, a row a position.
            for layer in self.rounds:
                ranks = ranks + layer(ranks).relu_()
        pooled = ranks.permute(0, 2, 3, 1)[0].sum(1).float() / RANKS
        standing = (cards >= CARD_KINDS + 4).sum(1)  # The head need only say how many will go.
        return standing - DEPTH * self.head(pooled)[:, 0]


class Planner:
    def __init__(self, sim: golf_envs.Simulator, value: Value) -> None:
        self.sim, self.value = sim, value

    def inputs(self, states: golf_envs.States) -> tuple[Tensor, Tensor]:
        """Each card by its rank, its depth and what it covers; and four numbers for each rank."""
        seen = self.sim.decode(self.sim.observe(states)[0])
        ranks = seen.columns
        beneath = np.pad(ranks[..., 1:], [(0, 0), (0, 0), (0, 1)])
        cards = ranks * (CARD_KINDS + 4) + np.arange(DEPTH) * (RANKS + 1) + BENEATH[ranks, beneath]
        is_top, left = (
            seen.top[:, None] == np.arange(1, RANKS + 1),
            (seen.stock_left[:, None] + 3) // 4,
        )
        counts = np.stack(np.broadcast_arrays(seen.unseen, seen.unseen > 0, is_top, left), 2)
        return torch.as_tensor(cards).flatten(1), torch.as_tensor(counts, dtype=torch.uint8)

    @torch.no_grad()
    def backup(self, states: golf_envs.States, masks: np.ndarray) -> tuple:
        """The cards that each action is expected to leave, or inf; and what can follow."""
        chances = np.hstack([masks[:, :DRAW], self.sim.draw_chances(states) * masks[:, DRAW:]])
        rows, outcomes = chances.nonzero()  # A column to play, or a rank to draw.
        children, actions = states[rows], outcomes.clip(max=DRAW)
        self.sim.step(children, actions, drawn=(outcomes - DRAW).clip(min=-1))
        # Batches of few sizes are faster, since torch prepares its kernels for each size.
        padded = children[np.arange(len(rows) + -len(rows) % 256) % len(rows)]
        parts = zip(*(each.split(1024) for each in self.inputs(padded)), strict=True)
        left = torch.cat([self.value(*part) for part in parts]).numpy()[: len(rows)]
        left = np.where(children.over, self.sim.scores(children)[:, 0], left)
        costs = np.where(masks, 0, np.inf)
        np.add.at(costs, (rows, actions), chances[rows, outcomes] * left)
        return costs, children, rows, actions, chances[rows, outcomes]

    def act(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        actions, unforced = masks.argmax(axis=1), masks.sum(axis=1) > 1
        if unforced.any():
            # An agent is never given the true state. It imagines one that fits what it sees.
            states = self.sim.imagine(observations[unforced], keys[unforced])
            actions[unforced] = self.backup(states, masks[unforced])[0].argmin(axis=1)
        return actions


def train(run: golf_envs.Experiment, steps: int, seed: int, learning_rate: float) -> tuple:
    """The agent, and the rows that were stepped to train it."""
    torch.manual_seed(seed)
    random, value = np.random.default_rng(seed), Value()
    optimiser = torch.optim.Adam(value.parameters(), learning_rate, fused=True)
    # The agent has a simulator of its own, since its search in a test is not training.
    learner, agent = (Planner(golf_envs.Simulator(run.env_id, **run.options), value) for _ in "12")
    sim, validations = learner.sim, 0
    states = sim.start(GAMES, seed)
    while sim.steps + GAMES * (DRAW + RANKS) <= steps:
        if sim.steps >= validations * steps / VALIDATIONS:
            print(f"{sim.steps:>10,} steps:", run.validate(sim.steps, agent))
            validations += 1
        masks = sim.observe(states)[1]
        costs, children, rows, actions, chances = learner.backup(states, masks)
        optimiser.param_groups[0]["lr"] = learning_rate * (1 - sim.steps / steps)
        targets = torch.as_tensor(costs.min(axis=1), dtype=torch.float32)
        for *inputs, wanted in zip(
            *(each.chunk(2) for each in (*learner.inputs(states), targets)), strict=True
        ):
            optimiser.zero_grad()
            nn.functional.mse_loss(value(*inputs), wanted).backward()
            nn.utils.clip_grad_norm_(value.parameters(), 1.0)
            optimiser.step()

        # Each game goes on to a child of its chosen action, by that child's chance.
        noise = random.random(masks.shape) * masks
        chosen = np.where(random.random(GAMES) < EXPLORATION, noise.argmax(1), costs.argmin(1))
        race = np.where(actions == chosen[rows], random.exponential(1 / chances), np.inf)
        states[:] = children[np.lexsort((race, rows))[np.searchsorted(rows, np.arange(GAMES))]]
        sim.restart(states)
    print(f"{sim.steps:>10,} steps:", run.validate(sim.steps, agent))
    return agent, sim.steps


def main(
    task: str = "golf-small-v1",
    seed: int = 0,
    out: str = "runs/value_planning",
    steps: int = 20_000_000,
    learning_rate: float = 3e-3,
):
    run = golf_envs.Experiment(f"{out}/{task}/seed-{seed}", task, track="simulator")
    agent, taken = train(run, steps, seed, learning_rate)
    result = run.test(taken, agent)
    print("test:", result)
    return result


if __name__ == "__main__":
    typer.run(main)
