"""Who fills the other seats during training."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from golf_envs.agents.base import Agent
from golf_envs.agents.loading import make_agent
from golf_envs.agents.trained import Trained
from golf_envs.core.game import Game
from golf_envs.evaluation.matches.entrants import games_shipping
from golf_envs.evaluation.matches.habits import TRIAL_GAMES, is_users, warn_if_ordered
from golf_envs.evaluation.matches.identity import contents_hash, hash_of, moves_hash
from golf_envs.training.config import Config
from golf_envs.training.policies import build_policy, load_weights, weights_of
from golf_envs.training.policy_agents import policy_agent
from golf_envs.training.sb3_agents import SB3Agent


def seating(game: Game, own: Agent, opponent: Agent) -> list[Agent]:
    """The agents from the learner's left round. Its partner, if it has one, is `own`."""
    return [own if side == game.sides[0] else opponent for side in game.sides[1:]]


def opponents_hash(given: Sequence[Any], game: Game) -> str | None:
    """None for shipped names, which say it all."""
    if all(isinstance(each, str) and games_shipping(each) and "@" not in each for each in given):
        return None
    return hash_of(_identity(make_agent(each, game), game).encode() for each in given)


def _identity(agent: Agent, game: Game) -> str:
    """Code is known by its moves, which an edit to a comment or to its folder leaves alone."""
    if agent.files and games_shipping(agent.name) and not isinstance(agent, Trained):
        return agent.name
    if agent.files and not is_users(agent):
        return contents_hash(agent)
    first, second = (moves_hash(game, agent, TRIAL_GAMES) for _ in range(2))
    return first if first == second else agent.name


class Opponents:
    """The config's fixed agents and, in self-play, a pool of the learner's past selves."""

    def __init__(self, config: Config, learner: SB3Agent, fixed: Sequence[Any]) -> None:
        self._config, self._game, self._learner = config, learner.game, learner
        self.fixed = [make_agent(each, self._game) for each in fixed]
        for agent in self.fixed:
            warn_if_ordered(self._game, agent)
        size = config.self_play.pool_size if config.self_play else 0
        self.pool: deque[SB3Agent] = deque(maxlen=size)

    def add_snapshot(self, weights: dict[str, np.ndarray], source: object = "snapshot") -> None:
        policy = build_policy(self._game, self._config.recipe(self._game))
        load_weights(policy.to(self._learner.policy.device), weights, source)
        self.pool.append(policy_agent(self._game, policy))

    def snapshots(self) -> list[dict[str, np.ndarray]]:
        return [weights_of(agent.policy) for agent in self.pool]

    def seat(self, groups: Sequence[Any], generator: np.random.Generator) -> None:
        """Fill the other seats of each vector env, for one rollout."""
        if self.fixed:
            for group, agents in zip(groups, self.draw(len(groups), generator), strict=True):
                group.engine.seat_opponents(agents)

    def draw(self, groups: int, generator: np.random.Generator) -> Sequence[list[Agent]]:
        self_play, seatings = self._config.self_play, []
        past = 0 if self_play is None else int(self_play.share * groups + generator.random())
        selves, turn = [*self.pool, self._learner], int(generator.integers(len(self.fixed)))
        for group in range(groups):
            if group < past:
                opponent: Agent = selves[generator.integers(len(selves))]
            else:
                opponent = self.fixed[(turn + group) % len(self.fixed)]
            seatings.append(seating(self._game, self._learner, opponent))
        return seatings
