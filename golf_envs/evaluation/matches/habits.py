"""Whether an agent's moves follow from what it is given: observation, mask, key and memory."""

import warnings
from enum import Enum, auto

import numpy as np

from golf_envs.agents.answers import batch_limit
from golf_envs.agents.base import Agent
from golf_envs.agents.functions import FunctionAgent
from golf_envs.agents.random import Random
from golf_envs.agents.seated import SeatedAgent
from golf_envs.core.game import Game, take
from golf_envs.core.streams import derive_seed
from golf_envs.evaluation.matches.playing import BATCH_SIZE, watched_games

TRIAL_GAMES = 8

ADVICE = "Keep what it remembers in the memory of initial_memory, and draw its lots from keys."
_CONFUSED = (
    "It is asked about many games in step here, and plays otherwise when it has one game at a "
    f"time: it keeps state on itself, or one row affects another. {ADVICE}"
)
_SEED = derive_seed("validation", 0, 0, 0)


class Habit(Enum):
    STEADY = auto()
    """The same question always got the same answer."""
    ORDERED = auto()
    """A game played alone repeats, but not among others: it keeps state, or reads other rows."""
    UNREPEATABLE = auto()
    """It has a random generator of its own, or carries something from game to game."""


def is_users(agent: Agent) -> bool:
    """Ours need no trial: they keep nothing that changes a move, and some take seconds a game."""
    return isinstance(agent, FunctionAgent) or not type(agent).__module__.startswith("golf_envs.")


def habit_of(game: Game, agent: Agent, games: int = TRIAL_GAMES) -> Habit:
    """Play some games one at a time, and ask for the same moves again: alone, and then in step."""
    if not is_users(agent):
        return Habit.STEADY
    episodes = np.arange(games)
    others = np.arange(game.players) != episodes[:, None] % game.players
    lineup = [agent, Random(game)]
    moves, played = watched_games(game, lineup, others.astype(int), _SEED, episodes, 1)
    if played.faults:  # Whatever measures it will meet them too, and say so.
        return Habit.STEADY
    own = ~others[moves.states["episode"], moves.states["to_move"]]
    states, actions = take(moves.states, own), moves.actions[own]

    def repeats(batches: list[np.ndarray]) -> bool:
        seated = SeatedAgent(agent, game, games)
        try:
            return all(
                (seated.act(take(states, rows), states["episode"][rows]) == actions[rows]).all()
                for rows in batches
            )
        except (Exception, SystemExit):
            return False

    if not repeats([*np.argsort(-states["episode"], kind="stable")[:, None]]):
        return Habit.UNREPEATABLE
    in_step = [np.flatnonzero(states["moves"] == move) for move in np.unique(states["moves"])]
    return Habit.STEADY if repeats(in_step) else Habit.ORDERED


def habit_notes(
    game: Game, agent: Agent, batch_size: int = BATCH_SIZE, games: int = TRIAL_GAMES
) -> list[str]:
    """For a figure from games that were played in step, as far as its `batch_limit` allows."""
    habit, in_step = habit_of(game, agent, games), min(batch_limit(agent), batch_size) > 1
    if habit is Habit.UNREPEATABLE:
        mixed = " If it keeps track of a game on itself, games played in step confused it."
        return [
            "It gave other moves when a game was played again, so the same seed may "
            f"not give the same figure.{mixed * in_step} {ADVICE}"
        ]
    return [_CONFUSED] if habit is Habit.ORDERED and in_step else []


def warn_if_ordered(game: Game, agent: Agent) -> None:
    """For training, which asks about many games in turn whatever the `batch_limit`."""
    if habit_of(game, agent) is Habit.ORDERED:
        warnings.warn(f"{agent.name}: {_CONFUSED}", stacklevel=2)
