"""The weights that a run starts from."""

from collections.abc import Mapping
from typing import Any

from golf_envs.agents.loading import make_agent
from golf_envs.agents.networks.weights import WeightsHeader
from golf_envs.agents.specs import AgentSpec
from golf_envs.agents.trained import Trained
from golf_envs.core.game import Game
from golf_envs.core.importing import names_code
from golf_envs.training.policies import weights_of
from golf_envs.training.sb3_agents import SB3Agent


def starting_point(name: str, game: Game) -> tuple[Mapping[str, Any], WeightsHeader | None]:
    """A trained agent's weights, with their header if it has a built-in network."""
    spec = AgentSpec.parse(name)
    is_card = not (names_code(spec.reference) or spec.is_sb3_model)
    agent = make_agent(name, game, **{"any_format": True} if is_card else {})
    if isinstance(agent, Trained):
        return agent.backend.weights, agent.header
    if isinstance(agent, SB3Agent):
        return weights_of(agent.policy), None
    raise ValueError(f"{name} has no weights; name a trained agent, such as ppo or a run folder")
