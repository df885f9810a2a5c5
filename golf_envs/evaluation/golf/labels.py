"""Training data with exact answers: positions that a player meets, and each action's value."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import track

from golf_envs.core.checks import whole_number
from golf_envs.core.game import take, whole
from golf_envs.core.streams import MAX_SEED, derive_seed
from golf_envs.evaluation.golf.visits import visits_of
from golf_envs.evaluation.jobs.pools import run_parts
from golf_envs.evaluation.matches.players import Player, forget_agents
from golf_envs.games.registry import make_game, with_options
from golf_envs.solitaire.deals import deal_numbers, position
from golf_envs.solitaire.solvers.exact import MEMORY_LIMIT_GB, TooLarge
from golf_envs.solitaire.solvers.goal import Goal
from golf_envs.solitaire.solvers.hidden_stock import checked_memory
from golf_envs.solitaire.solvers.many_positions import action_values_of
from golf_envs.solitaire.solvers.position import Position

MAX_PER_DEAL = 1_000_000

_FIXED_OPTIONS = {"holes": 1, "open_stock": False, "shuffle_stock": True}
_CHOICES_A_HOLE = 20  # Roughly, at full size.
_FEWEST_EPISODES = 32
_MOST_ROUNDS = 16


@dataclass(frozen=True, eq=False)
class Labels:
    """One row a position. `action_values` has the units and NaNs of `optimal_values`."""

    observations: np.ndarray
    masks: np.ndarray
    action_values: np.ndarray
    deals: np.ndarray

    def __len__(self) -> int:
        return len(self.deals)


def exact_labels(
    deals: Any,
    per_deal: int = 5000,
    player: Any = "greedy",
    seed: int = 0,
    *,
    objective: str = "score",
    memory_gb: float = MEMORY_LIMIT_GB,
    jobs: int | None = 1,
    cluster: str | None = None,
    progress: Callable[[float, float], None] | None = None,
    **options: Any,
) -> Labels:
    """Solve each deal once, and label many of the choices that `player` meets in it.

    A deal's labels do not depend on the rest of the list, so a long job can be done in parts.

    Args:
        deals: PySolFC deal numbers, or a file of them.
        per_deal: Distinct positions with more than one legal move, met under fresh orders of the
            deal's stock. A small Golf may have fewer.
        player: Anything that `make_agent` opens.
        seed: Chooses the stock orders and the player's random moves.
        objective: "score" or "win", as for `optimal_values`.
        memory_gb: The limit for each process.
        jobs: Local processes; None is one for each core.
        cluster: A Dask scheduler's address.
        progress: Called with the deals done and their total. Without it, a terminal gets a bar.
        options: The env's, such as `rules`, `columns` or `observation`.
    """
    numbers = list(dict.fromkeys(deal_numbers(deals)))
    game: Any = make_game("golf", **_FIXED_OPTIONS | options)
    for name, value in _FIXED_OPTIONS.items():
        if game.options.get(name) != value:
            raise ValueError(f"labels are made with {name}={value}; leave that option out")
    label = partial(
        _label_deal,
        Player(str(getattr(player, "__name__", player)), player, game),
        Goal.checked(game.options["rules"], game.stock_bonus, objective),
        whole_number("per_deal", per_deal, 1, MAX_PER_DEAL),
        whole_number("seed", seed, 0, MAX_SEED),
        checked_memory(memory_gb),
    )
    if label.args[0].is_bound:
        raise ValueError(f"{player} sees the hidden stock; choose a player that does not")
    errors, parts = Console(stderr=True), []
    quiet = progress is not None or not errors.is_terminal
    results = run_parts(label, numbers, jobs, cluster)
    try:
        for part in track(
            results, "Labelling", len(numbers), console=errors, transient=True, disable=quiet
        ):
            parts.append(part)
            if progress:
                progress(len(parts), len(numbers))
    finally:
        results.close()
        forget_agents()
    return Labels(*map(np.concatenate, zip(*parts, strict=True)))


def _label_deal(
    player: Player, goal: Goal, count: int, seed: int, memory_gb: float, deal: int
) -> tuple[np.ndarray, ...]:
    game: Any = with_options(player.game, {"deals": [deal]})
    states = _choices_met(game, player, derive_seed("training", seed, deal), count)
    root = Position.of_board(position(deal, game.size))
    try:
        values = action_values_of(states["hole"]["view"], root, goal, memory_gb)
    except TooLarge as error:
        raise TooLarge(f"deal {deal}: {error}") from None
    return *game.observe(states), values, np.full(len(states), deal)


def _choices_met(game: Any, player: Player, seed: int, count: int) -> np.ndarray:
    """The first `count` distinct ones. It stops early once a round of episodes finds none new."""
    met, size = game.start(seed, np.arange(0)), max(count // _CHOICES_A_HOLE // 2, _FEWEST_EPISODES)
    for first in range(0, _MOST_ROUNDS * size, size):
        states, _, faults = visits_of(game, player.open(), seed, np.arange(first, first + size))
        if faults:
            raise ValueError(str(faults[0]))
        choices = take(states, np.bitwise_count(states["legal"]) > 1)
        known, met = len(met), np.concatenate([whole(met), whole(choices)]).view(game.record)
        views = whole(np.ascontiguousarray(met["hole"]["view"]))
        met = take(met, np.sort(np.unique(views, return_index=True)[1])[:count])
        if len(met) in (known, count):
            break
    return met
