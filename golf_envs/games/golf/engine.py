"""Golf's step, restart and report, fused into one kernel."""

import numpy as np

from golf_envs.core.jit import kernel
from golf_envs.core.masks import write_eight
from golf_envs.envs.engine import WAIT, SingleAgentEngine, Step
from golf_envs.envs.threads import sum_in_threads
from golf_envs.games.golf.rules import rounds
from golf_envs.games.golf.rules.game import Golf
from golf_envs.games.golf.rules.observation import write_observation


@kernel
def _step(
    settings: np.ndarray,
    packs: np.ndarray,
    states: np.ndarray,
    actions: np.ndarray,
    observations: np.ndarray,
    masks: np.ndarray,
    rewards: np.ndarray,
    terminated: np.ndarray,
    scores: np.ndarray,
    successes: np.ndarray,
    illegal: np.ndarray,
) -> int:
    setting, forfeits = settings[0], 0
    for row in range(len(states)):
        state, reward = states[row], 0.0
        if actions[row] != WAIT:
            if state["over"]:
                state["episode"] += 1
                rounds.start(state, setting, packs)
            else:
                reward = rounds.step(state, setting, packs, actions[row])
        rewards[row] = reward
    # A second pass, because copying a view just after writing to it stalls the processor.
    for row in range(len(states)):
        state = states[row]
        write_observation(state["hole"], observations[row])
        write_eight(state["legal"], masks[row])
        terminated[row] = state["over"]
        scores[row] = rounds.total_score(state, setting)
        successes[row] = rounds.succeeded(state, setting)
        illegal[row] = state["illegal"]
        forfeits += state["illegal"]
    return forfeits


class GolfEngine(SingleAgentEngine):
    game: Golf

    def step(self, states: np.ndarray, actions: np.ndarray, step: Step) -> int:
        game = self.game
        if self.threads == 1:
            return _step(game.settings, game.packs, states, actions, *step)
        by_row = (states, actions, *step)
        return sum_in_threads(self.threads, _step, (game.settings, game.packs), by_row)
