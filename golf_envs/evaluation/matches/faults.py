"""An agent's exception or illegal move, with all that is needed to replay it."""

from collections.abc import Iterable

import numpy as np
from pydantic import BaseModel

from golf_envs.core.game import Game

FAULTS_KEPT = 3
"""For each agent. The rest are only counted."""


class Fault(BaseModel):
    """`env.reset(seed=env_seed, options={"episode": episode})`, then `actions`, leads here."""

    agent: str
    problem: str
    env_seed: int
    episode: int
    seat: int
    actions: list[int]
    """Every seat's moves before this one."""
    action: int | None
    """None if the agent raised."""
    position: str
    observation: list[int]
    action_mask: list[int]

    def __str__(self) -> str:
        return (
            f"{self.agent} {self.problem}\n"
            f"at move {len(self.actions) + 1} of episode {self.episode}, in seat {self.seat}:\n\n"
            f"{self.position}\n"
            f'Replay: env.reset(seed={self.env_seed}, options={{"episode": {self.episode}}}), '
            f"then step through {self.actions}"
        )


def replay_fault(
    game: Game, agent: str, seed: int, episode: int, actions: list[int], answer: int | str
) -> Fault:
    """Describe the position after `actions`, where the agent gave an action or an error's text."""
    states = game.start(seed, episode)
    for action in actions:
        game.step(states, np.array([action], np.int64))
    seat = int(states["to_move"][0])
    observations, masks = game.observe(states)
    if isinstance(answer, str):
        problem = f"raised {answer}"
    else:
        names = dict(enumerate(game.action_names))
        legal = ", ".join(f"{action} ({names[action]})" for action in masks[0].nonzero()[0])
        problem = f"chose {answer} ({names.get(answer, 'no such action')}); legal were {legal}"
    return Fault(
        agent=agent,
        problem=problem,
        env_seed=seed,
        episode=episode,
        seat=seat,
        actions=actions,
        action=None if isinstance(answer, str) else answer,
        position=game.text(states[0], seat),
        observation=observations[0].tolist(),
        action_mask=masks[0].tolist(),
    )


def earliest(faults: Iterable[Fault]) -> list[Fault]:
    """Each agent's first few faults."""
    kept: dict[str, list[Fault]] = {}
    for fault in sorted(faults, key=lambda fault: fault.episode):
        kept.setdefault(fault.agent, []).append(fault)
    return [fault for agent in sorted(kept) for fault in kept[agent][:FAULTS_KEPT]]
