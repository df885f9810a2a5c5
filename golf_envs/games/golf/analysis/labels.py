"""Training data with exact answers: positions that a player meets, and each action's value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np
from rich.console import Console
from rich.progress import track

from golf_envs.agents.base import has_memory
from golf_envs.agents.functions import notes_in
from golf_envs.core.checks import whole_number
from golf_envs.core.deal_lists import deal_numbers
from golf_envs.core.game import take, whole
from golf_envs.core.streams import MAX_SEED, derive_seed
from golf_envs.evaluation.jobs.pools import process_count, run_parts
from golf_envs.evaluation.matches.habits import habit_notes
from golf_envs.evaluation.matches.players import Player, forget_agents
from golf_envs.evaluation.matches.playing import Moves, watched_games
from golf_envs.games.golf.analysis.best_play import SOLVED_SUITES, solved_deals
from golf_envs.games.golf.options import Deals, LabelOptions, Objective
from golf_envs.games.golf.rules.game import Golf, GolfFrom
from golf_envs.games.golf.rules.state import DRAW
from golf_envs.games.golf.solvers.exact import MEMORY_LIMIT_GB, TooLarge
from golf_envs.games.golf.solvers.goal import Goal
from golf_envs.games.golf.solvers.hidden_stock import checked_memory
from golf_envs.games.golf.solvers.many_positions import (
    RunValues,
    by_action,
    cards_taken,
    run_values_of,
)
from golf_envs.games.golf.solvers.position import Position
from golf_envs.games.registry import make_game, with_options

if TYPE_CHECKING:
    from golf_envs.typing import AgentLike

MAX_PER_DEAL = 1_000_000
MAX_RUNS = 128

_FIXED_OPTIONS = {"holes": 1, "open_stock": False, "shuffle_stock": True}
_CHOICES_A_HOLE = 20  # Roughly, at full size.
_EARLY_CHOICES = 3
_FEWEST_EPISODES = 32
_MOST_ROUNDS = 16


@dataclass(frozen=True, eq=False)
class Labels:
    """What `exact_labels` returns: arrays with a row for each position. `len` gives the rows."""

    observations: np.ndarray
    """Of shape `(rows, size)`, in the form that the options chose."""
    masks: np.ndarray
    """int8 of shape `(rows, 8)`."""
    action_values: np.ndarray
    """float64 of shape `(rows, 8)`, with the units and NaNs of `optimal_values`."""
    deals: np.ndarray
    """Of shape `(rows,)`: the number of the deal that each position is from."""
    runs: np.ndarray
    """uint8 of shape `(rows, runs, 7)`: the cards that a run takes from each column. Best first."""
    run_values: np.ndarray
    """Of shape `(rows, runs)`: the value of playing a run and then drawing. NaN past the last."""
    notes: list[str] = field(default_factory=list)
    """What the labels rest on or leave out. A clean run has none."""

    def __len__(self) -> int:
        return len(self.deals)


class _Request(NamedTuple):
    player: Player
    goal: Goal
    per_deal: int
    runs: int
    seed: int
    memory_gb: float
    deal_type: np.dtype
    """One for all deals, since NumPy would join int64 and uint64 as floats."""


def exact_labels(
    deals: Deals,
    per_deal: int = 5000,
    player: "AgentLike" = "greedy",
    seed: int = 0,
    *,
    after_draws: int | Sequence[int] = 0,
    runs: int = 0,
    objective: Objective = "score",
    memory_gb: float = MEMORY_LIMIT_GB,
    jobs: int | None = 1,
    cluster: str | None = None,
    progress: Callable[[float, float], None] | None = None,
    **options: Unpack[LabelOptions],
) -> Labels:
    """Solve each deal once, and label many of the choices that `player` meets in it.

    A deal's labels do not depend on the rest of the list, so a long job can be done in parts.

    Args:
        deals: PySolFC deal numbers, or a file of them.
        per_deal: Distinct positions with more than one legal move, met under fresh orders of the
            deal's stock. A small Golf may have fewer.
        player: Anything that `make_agent` opens.
        seed: Chooses the stock orders and the player's random moves.
        after_draws: Start where `player` stands after so many draws of the deal's own stock, and
            label the choices that come soonest. Each draw makes the solve two or three times as
            quick. From a list, deal `n` takes the entry at `n % len(after_draws)`.
        runs: Also value up to this many of each position's runs: the best, and a sample that
            favours good ones. Only positions in which a run starts are then labelled.
        objective: "score" or "win", as for `optimal_values`.
        memory_gb: The limit for each process.
        jobs: Local processes; None is one for each core.
        cluster: A Dask scheduler's address.
        progress: Called with the deals done and their total. Without it, a terminal gets a bar.
        options: The env's, such as `rules`, `columns` or `observation`.

    Returns:
        The positions, with each action's optimal value (Q*).

    Raises:
        ValueError: A deal needs more than `memory_gb`; the player sees the stock or moves
            illegally; or an option is one that labels fix.

    Example:
        >>> labels = golf_envs.exact_labels([1, 2], per_deal=5, depth=3, stock_size=6)
        >>> labels.action_values.shape
        (10, 8)
        >>> best_actions = np.nanargmin(labels.action_values, axis=1)
    """
    numbers = list(dict.fromkeys(deal_numbers(deals)))
    game: Any = make_game("golf", **_FIXED_OPTIONS | options)
    for name, value in _FIXED_OPTIONS.items():
        if game.options.get(name) != value:
            raise ValueError(f"labels are made with {name}={value}; leave that option out")
    draws = [
        whole_number("after_draws", each, 0, max(game.size.stock_size - 1, 0))
        for each in (after_draws if np.iterable(after_draws) else [after_draws])
    ]
    if not draws:
        raise ValueError("after_draws is an empty list; give a number, or several")
    request = _Request(
        Player(str(getattr(player, "__name__", player)), player, game),
        Goal.checked(game.options["rules"], game.stock_bonus, objective),
        whole_number("per_deal", per_deal, 1, MAX_PER_DEAL),
        whole_number("runs", runs, 0, MAX_RUNS),
        whole_number("seed", seed, 0, MAX_SEED),
        checked_memory(memory_gb),
        np.dtype(np.int64) if max(numbers) < 2**63 else np.min_scalar_type(max(numbers)),
    )
    if request.player.is_bound:
        raise ValueError(f"{player} sees the hidden stock; choose a player that does not")
    errors, parts = Console(stderr=True), []
    quiet = progress is not None or not errors.is_terminal
    shared = cluster or process_count(jobs, cluster) > 1
    doubts = request.player.prepare_for_workers(per_deal) if shared else []
    results = run_parts(partial(_label_deal, request, draws), numbers, jobs, cluster)
    try:
        for part in track(
            results, "Labelling", len(numbers), console=errors, transient=True, disable=quiet
        ):
            parts.append(part)
            if progress:
                progress(len(parts), len(numbers))
        notes = _notes(request, numbers, draws) + [f"{request.player.label}: {d}" for d in doubts]
    finally:
        results.close()
        forget_agents()
    arrays: Any = map(np.concatenate, zip(*parts, strict=True))
    return replace(Labels(*arrays), notes=notes)


def _notes(request: _Request, deals: list[int], draws: list[int]) -> list[str]:
    game: Any = request.player.game
    agent = request.player.open()
    own = (*notes_in(agent, game), *habit_notes(game, agent))
    notes = [f"{agent.name}: {note}" for note in own]
    if game.options["reward"] == "win" and request.goal.objective != "win":
        notes.append("The reward is 'win', but these values are scores; set objective='win'.")
    if any(draws) and has_memory(agent):
        notes.append(f"{agent.name} starts after the draws with no memory of the moves before.")
    for suite in SOLVED_SUITES.get(game.size, ()):
        if shared := np.isin(deals, solved_deals(suite)[:, 0]).sum():
            notes.append(
                f"The suite {suite} has {shared:,} of these deals, so it is no fair test of an "
                "agent that learns from these labels."
            )
    return notes


def _label_deal(request: _Request, draws: list[int], deal: int) -> tuple[np.ndarray, ...]:
    seed, goal = derive_seed("training", request.seed, deal), request.goal
    game = _after_draws(request.player, deal, draws[deal % len(draws)], seed)
    states = _choices_met(game, request, seed)
    root, views = Position.of(game.start(seed, 0)[0]["hole"]["view"]), states["hole"]["view"]
    try:
        valued = run_values_of(views, root, goal, request.memory_gb)
    except TooLarge as error:
        raise TooLarge(f"deal {deal}: {error}") from None
    runs = _sample_runs(valued, len(states), request, np.random.default_rng(seed))
    deals = np.full(len(states), deal, request.deal_type)
    return *game.observe(states), by_action(views, valued, goal), deals, *runs


def _after_draws(player: Player, deal: int, draws: int, seed: int) -> Golf:
    """A game whose episodes start there, or at the last draw if the hole ended sooner."""
    game: Any = with_options(player.game, {"deals": [deal]})
    if not draws:
        return game
    own_order: Any = with_options(game, {"shuffle_stock": False})
    states = _visits(own_order, player, seed, np.arange(1)).states
    left = states["hole"]["view"]["stock_left"]
    return GolfFrom(game, take(states, [np.argmax(left == max(left[0] - draws, left[-1]))]))


def _visits(game: Golf, player: Player, seed: int, episodes: np.ndarray) -> Moves:
    visits, played = watched_games(game, [player.open()], [0], seed, episodes)
    if played.faults:
        raise ValueError(str(played.faults[0]))
    return visits


def _choices_met(game: Golf, request: _Request, seed: int) -> np.ndarray:
    """The first distinct ones. It stops early once a round of episodes finds none new."""
    count = request.per_deal
    # Later positions are better had from other deals, by a later start that is quicker to solve.
    earliest = isinstance(game, GolfFrom)
    size = max(count // (_EARLY_CHOICES if earliest else 2 * _CHOICES_A_HOLE), _FEWEST_EPISODES)
    met = game.start(seed, np.arange(0))
    for first in range(0, _MOST_ROUNDS * size, size):
        states, actions = _visits(game, request.player, seed, np.arange(first, first + size))
        wanted = np.bitwise_count(states["legal"]) > 1
        if request.runs:  # The runs that are left in the middle of one were valued at its start.
            wanted[1:] &= (actions[:-1] == DRAW) | (np.diff(states["episode"]) > 0)
        known, choices = len(met), take(states, wanted)
        if earliest:
            choices = take(choices, (~choices["hole"]["view"]["stock_left"]).argsort(kind="stable"))
        met = np.concatenate([whole(met), whole(choices)]).view(game.record)
        views = whole(np.ascontiguousarray(met["hole"]["view"]))
        met = take(met, np.sort(np.unique(views, return_index=True)[1])[:count])
        if len(met) in (known, count):
            break
    return met


def _sample_runs(
    valued: RunValues, positions: int, request: _Request, generator: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Runs that leave the same tableau count as one. Each card worse makes a run less likely."""
    _, distinct = np.unique(valued.rows << 32 | valued.tableaux, return_index=True)
    rows, _, tableaux, fixed_point = (each[distinct] for each in valued)
    values, firsts = request.goal.in_units(fixed_point.astype(float)), rows.searchsorted(rows)
    behind = np.abs(values - values[np.lexsort((-fixed_point, rows))[firsts]])
    order = np.lexsort((behind + generator.exponential(size=len(rows)) * (behind > 0), rows))
    places = np.arange(len(rows)) - firsts
    kept = places < request.runs
    cells, order = (rows[kept], places[kept]), order[kept]
    chosen = np.zeros((positions, request.runs), np.int64)
    chosen_values = np.full(chosen.shape, np.nan)
    chosen[cells], chosen_values[cells] = tableaux[order], values[order]
    return cards_taken(chosen), chosen_values
