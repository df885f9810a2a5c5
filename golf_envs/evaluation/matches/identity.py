"""Telling agents apart by what they are, whatever they are called."""

import hashlib
from collections.abc import Iterable

import numpy as np

from golf_envs.agents.base import Agent
from golf_envs.agents.trained import Trained
from golf_envs.core.game import Game
from golf_envs.core.streams import derive_seed
from golf_envs.evaluation.matches.playing import watched_games

_SEED = derive_seed("validation", 0, 0, 1)


def hash_of(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def contents_hash(agent: Agent) -> str:
    """Of a built-in network's weights, or else of the files that the agent was made from."""
    if type(agent) is not Trained:
        return hash_of(path.read_bytes() for path in agent.files if path.is_file())
    weights, use = agent.backend.weights, repr((agent.takes_likeliest, tuple(agent.game.form)))
    return hash_of([use.encode(), *(weights[name].tobytes() for name in sorted(weights))])


def moves_hash(game: Game, agent: Agent, games: int) -> str:
    """Of its moves in every seat of some fixed games, played one at a time."""
    moves, _ = watched_games(game, [agent], [0] * game.players, _SEED, np.arange(games), 1)
    return hash_of([moves.actions.tobytes()])
