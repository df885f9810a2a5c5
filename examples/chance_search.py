"""Expectimax for Golf on the simulator: the best run of cards, averaged over the draw that ends it.

Each level of the tree is one batch of states, for all the games at once.
"""

import numpy as np
import typer

import golf_envs

DRAW = 7


class Expectimax:
    def __init__(self, sim: golf_envs.Simulator, playouts: int) -> None:
        self.sim = sim
        self.playouts, self.policy = playouts, golf_envs.make_agent("king_aware", self.sim)

    def act(self, observations: np.ndarray, masks: np.ndarray, keys: np.ndarray) -> np.ndarray:
        actions, unforced = masks.argmax(axis=1), masks.sum(axis=1) > 1
        if unforced.any():
            # An agent is never given the true state. It imagines one that fits what it sees.
            states = self.sim.imagine(observations[unforced], keys[unforced])
            actions[unforced] = self.action_values(states, keys[unforced]).argmax(axis=1)
        return actions

    def action_values(self, states, keys: np.ndarray) -> np.ndarray:
        """A decision node: the cards that each action is expected to clear. Illegal is -inf."""
        masks = self.sim.observe(states)[1]
        values = np.full(masks.shape, -np.inf)
        if len(rows := np.flatnonzero(masks[:, DRAW])):
            values[rows, DRAW] = self.draw_values(states[rows], keys[rows])
        rows, columns = masks[:, :DRAW].nonzero()
        if len(rows):
            children = states[rows]
            rewards = self.sim.step(children, columns)[:, 0]
            best = self.action_values(children, keys[rows]).max(axis=1)
            values[rows, columns] = rewards + np.where(children.over, 0, best)
        return values

    def draw_values(self, states, keys: np.ndarray) -> np.ndarray:
        """A chance node: one child for each rank that can come, weighted by its chance."""
        chances = self.sim.draw_chances(states)
        rows, ranks = chances.nonzero()
        children = states[rows]
        self.sim.step(children, DRAW, drawn=ranks)
        values = self.leaf_values(children, keys[rows] + (ranks * self.playouts).astype(np.uint64))
        return np.bincount(rows, chances[rows, ranks] * values)

    def leaf_values(self, states, keys: np.ndarray) -> np.ndarray:
        """The cards that `king_aware` goes on to clear, on average over shuffles of the stock.

        Rival runs have the same keys, and so the same shuffles, which cancels much of the luck.
        """
        leaves, totals = self.sim.observe(states)[0], np.zeros(len(states))
        for playout in range(self.playouts):
            worlds, rows = self.sim.imagine(leaves, keys + playout), np.arange(len(states))
            while len(live := np.flatnonzero(~worlds.over)):
                worlds, rows = worlds[live], rows[live]
                actions = self.policy.act(*self.sim.observe(worlds), worlds.move_keys)
                totals[rows] += self.sim.step(worlds, actions)[:, 0]
        return totals / self.playouts


def main(task: str = "golf-small-v1", out: str = "runs/chance_search", playouts: int = 1):
    run = golf_envs.Experiment(f"{out}/{task}", task, track="simulator")
    agent = Expectimax(golf_envs.Simulator(run.env_id, **run.options), playouts)
    result = run.test(0, agent)  # It does not train, so it has taken no steps.
    print("test:", result)
    return result


if __name__ == "__main__":
    typer.run(main)
