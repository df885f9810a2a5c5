"""All that shared code knows about a game."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Options = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class GameDescription:
    """Code is named as `module:name`, so that describing a game imports and compiles nothing."""

    name: str
    title: str
    game_class: str
    family: str
    """Its `Game.name`. The games of one family share observations, actions and agents."""
    for_several: str | None = None
    """For a solo game: the one that several players take instead."""
    file_options: Sequence[str] = ()
    """Options that may name a file."""
    picture: str | None = None
    """A function of the game, a state, the viewer's seat, and whether to show hidden cards."""

    gymnasium_ids: Mapping[str, Options] = field(default_factory=dict)
    """Each env id, with the options that it sets."""
    pettingzoo_ids: Mapping[str, Options] = field(default_factory=dict)
    env_classes: Mapping[Literal["single", "vector", "aec"], str] = field(default_factory=dict)
    """Subclasses of the plain envs, for a game that has its own."""
    engine: str = "golf_envs.envs.engine:SingleAgentEngine"
    chance: str = "golf_envs.core.chance:Chance"

    agent_kinds: Mapping[str, str] = field(default_factory=dict)
    """The classes that a card can name, beside those that play any game."""
    networks: Mapping[str, str] = field(default_factory=dict)
    """Likewise. The first is training's default."""
    trained_for: Sequence[str] = ()
    """Options that a trained agent needs to stay as they were."""
    later_options: Options = field(default_factory=dict)
    """Those of them that an older card does not list, with the values that they then had."""
    every_top: str | None = None
    """A function that samples positions for a teacher, each with every card of its pile on top."""
    exact_demonstrations: str | None = None
    """A function of the game and a range of deals, which labels positions by solving them."""
    best_mean_score: str | None = None
    """A function of the game, a seed and a number of episodes, for validation's gap."""
    baselines: Sequence[str] = ("random",)
    """Quick hand-written agents, weakest first."""
    baseline: str = "random"
    """The one from which differences are measured."""
    default_opponent: str | None = "random"
    """None for a game that is only ever played alone."""

    tasks: Mapping[str, str] = field(default_factory=dict)
    """Each benchmark task, which is also its test suite, with its validation suite."""
    metric: Literal["score", "reward a hole"] = "reward a hole"
    lower_is_better: bool = False
    benchmark_options: Options = field(default_factory=dict)
    """For a benchmark that sets none of them."""
    listed_deal_options: Options = field(default_factory=dict)
    """What makes a benchmark play a list of `deals` through, in order."""
    drive_options: Options = field(default_factory=dict)
    revealing_options: Options = field(default_factory=dict)
    """What shows the hidden cards to an agent that reads them."""
    bound_agent: str | None = None
    """The kind of agent that plays best with those cards known."""
    play_bound: str | None = None
    """A function of the game, a seed and a range of deals, which plays its games faster."""
    best_play: str | None = None
    """A function of the game, a seed and a count, which gives a `BestPlay` or None."""
    deal_notes: str | None = None
    """A function of the game and a count of episodes: what a report must say of those deals."""
    most_moves: Callable[[Any], int] | None = None
    """The length of a game's longest episode, where that is known."""
    optimal_agent: str | None = None
    """The shipped agent that plays so."""
    optimum: str | None = None
    """Like `best_play`, but it gives the mean of the optima, or an estimate of it, or None."""
    regret_task: str | None = None
    """A function of a setting, its players and the holes to solve, giving a task with `figures`."""
    style_counter: str | None = None
    """A class that steps a benchmark's games, and counts how they were played."""
    all_deals: str | None = None
    """A function of the game and a limit: each opening state and its chance, or None past that."""
    position_story: str | None = None
    """A function of the game and a state, which tells it in words as the seat to move knows it."""
    response_config: str | None = None
    """The shipped config that trains a best response. Without one there is no exploitability."""
