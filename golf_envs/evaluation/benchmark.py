"""A benchmark: every agent plays the same deals, against the same opponents."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations
from typing import Any

import numpy as np

from golf_envs.core.checks import whole_number
from golf_envs.evaluation.jobs.tasks import Matchup
from golf_envs.evaluation.jobs.work import Work, joined
from golf_envs.evaluation.matches.entrants import (
    Entrant,
    labelled,
    learning_curves,
    open_entrants,
    quick_agents,
)
from golf_envs.evaluation.matches.players import Player
from golf_envs.evaluation.matches.playing import MAX_EPISODES, Played, one_a_side
from golf_envs.evaluation.reports.printing import Benchmark
from golf_envs.evaluation.results import BenchmarkRow, Pairing, Sampled
from golf_envs.evaluation.settings import Setting
from golf_envs.evaluation.statistics import Tally, across_seeds
from golf_envs.games.registry import describe

BOUND_HOLES = 500
"""Solving a hole takes as long as hundreds of quick games, so the bound uses the first deals."""


@dataclass
class _Card:
    """An entrant's running totals, with a task for each of its training seeds."""

    entrant: Entrant
    tasks: list[int]
    listed: bool
    values: Tally = field(default_factory=Tally)
    wins: Tally = field(default_factory=Tally)
    seed_totals: Any = 0.0
    forfeits: int = 0
    opponent_forfeits: int = 0
    timings: np.ndarray = field(default_factory=lambda: np.zeros((2, 2)))
    """Seconds and decisions: in the warm parts, then in the cold."""

    def add(self, parts: Sequence[Sequence[Played]], results: np.ndarray) -> np.ndarray:
        """Take in results of shape (seed, deal, rotation, side), and return each deal's value."""
        own = results[..., 0]
        by_seed = np.array([own["value"].mean(axis=2), own["won"].mean(axis=2)])
        values, wins = by_seed.mean(axis=1)
        self.values.add(values)
        self.wins.add(wins)
        self.seed_totals += by_seed.sum(axis=2)
        self.forfeits += int(own["forfeit"].sum())
        self.opponent_forfeits += int(results[..., 1:]["forfeit"].sum())
        for played in chain.from_iterable(parts):
            self.timings[int(played.cold)] += played.seconds[0], played.decisions[0]
        return values

    @property
    def seed_means(self) -> list[float]:
        return (self.seed_totals[0] / self.values.count).tolist()

    @property
    def seed_win_rates(self) -> list[float]:
        return (self.seed_totals[1] / self.values.count).tolist()

    def seconds_per_decision(self) -> float:
        warm, cold = self.timings
        seconds, decisions = warm if warm[1] else cold
        return seconds / max(decisions, 1)


def run_benchmark(
    setting: Setting,
    work: Work,
    agents: Any = None,
    opponents: Any = None,
    baseline: str | None = None,
    bound_episodes: int | None = None,
    fewer: Mapping[str, int] | None = None,
) -> Benchmark:
    """`fewer` gives slow agents a smaller number of deals, which are the first of the same ones."""
    game, description = setting.game, describe(setting.game)
    named = labelled(quick_agents(game) if agents is None else agents)
    baseline = _baseline(named, baseline, description.baseline)
    rivals = _opponents(setting, opponents)
    entrants = open_entrants(named, game)
    counts = {
        label: min((fewer or {}).get(label, MAX_EPISODES), setting.episodes) for label in named
    }
    bound = next((e for e in entrants if e.players[0].is_best_bound), None)
    if bound is None and (solved := _bound_episodes(setting, bound_episodes)):
        label = next(reversed(labelled([*named, description.bound_agent])))
        bound = Entrant(label, [Player(label, description.bound_agent, game)])
        entrants, counts[label] = [*entrants, bound], solved

    tasks: list[Matchup] = []
    cards = {}
    for entrant in entrants:
        indices = [len(tasks) + seed for seed in range(len(entrant.players))]
        cards[entrant.label] = _Card(entrant, indices, listed=entrant.label in named)
        for player in entrant.players:
            tasks.append(Matchup([player, *rivals], setting.env_seed, counts[entrant.label]))
    against = list(dict.fromkeys(player.label for player in rivals))
    curves = learning_curves(entrants)
    pairings = _play(tasks, cards, work, ", ".join(against))

    bound_label = bound.label if bound else None
    listed = {label: card for label, card in cards.items() if card.listed}
    return work.finish(
        Benchmark,
        **setting.summary(),
        metric=description.metric,
        results=[_row(card, pairings, baseline, bound_label) for card in listed.values()],
        curves=curves,
        suite=setting.suite.name if setting.suite else None,
        opponents=against,
        baseline=baseline,
        bound=_sampled(cards[bound_label].values) if bound_label else None,
        pairings=[pairing for pair, pairing in pairings.items() if listed.keys() >= set(pair)],
        seconds_per_decision={label: card.seconds_per_decision() for label, card in listed.items()},
    )


def _baseline(named: dict[str, Any], chosen: str | None, usual: str) -> str | None:
    """The baseline's label. One that is not among the agents joins them."""
    if chosen is not None:
        ((label, spec),) = labelled([chosen]).items()
        named.setdefault(label, spec)
        return label
    if len(named) < 2:
        return None
    return usual if usual in named else next(iter(named))


def _opponents(setting: Setting, chosen: Any) -> list[Player]:
    game = setting.game
    if chosen is not None and setting.suite:
        raise ValueError(f"suite {setting.suite.name} fixes the opponents; name the game instead")
    if game.players == 1:
        if chosen is not None:
            raise ValueError("a game for one has no opponents; choose a match, or more players")
        return []
    usual = describe(game).default_opponent
    given = next(o for o in (chosen, setting.opponents, usual) if o is not None)
    return one_a_side(game, [Player(label, spec, game) for label, spec in labelled(given).items()])


def _bound_episodes(setting: Setting, chosen: int | None) -> int:
    if chosen is None:
        chosen = BOUND_HOLES // setting.game.holes
    chosen = whole_number("bound_episodes", chosen, 0, MAX_EPISODES)
    return min(chosen, setting.episodes) if describe(setting.game).bound_agent else 0


def _play(
    tasks: Sequence[Matchup], cards: Mapping[str, _Card], work: Work, against: str
) -> dict[tuple[str, str], Pairing]:
    """Fill in the cards, and return the paired difference of every two."""
    gaps: dict[tuple[str, str], Tally] = defaultdict(Tally)
    for first, block in work.blocks(tasks):
        values = {}
        for label, card in cards.items():
            if parts := [block[index] for index in card.tasks if index in block]:
                results = np.stack([joined(run) for run in parts])
                values[label] = card.add(parts, results)
                for player, games in zip(card.entrant.players, results, strict=True):
                    if card.listed:
                        work.log(label, player.label, against, first, games[..., 0])
        for one, other in combinations(values, 2):
            shared = min(len(values[one]), len(values[other]))
            gap = values[one][:shared] - values[other][:shared]
            gaps[one, other].add(gap)
            gaps[other, one].add(-gap)
    return {
        (one, other): Pairing(
            agent=one,
            against=other,
            episodes=gap.count,
            **dict(across_seeds(gap.estimate(), cards[one].seed_means, cards[other].seed_means)),
        )
        for (one, other), gap in gaps.items()
    }


def _sampled(tally: Tally) -> Sampled:
    return Sampled(episodes=tally.count, **dict(tally.estimate()))


def _row(
    card: _Card, pairings: Mapping[Any, Pairing], baseline: str | None, bound: str | None
) -> BenchmarkRow:
    label, players = card.entrant.label, card.entrant.players
    wins = across_seeds(card.wins.rate(), card.seed_win_rates, limits=(0, 1))
    return BenchmarkRow(
        agent=label,
        **dict(across_seeds(card.values.estimate(), card.seed_means)),
        win_rate=wins.mean,
        win_ci95=wins.ci95,
        episodes=card.values.count,
        forfeits=card.forfeits,
        opponent_forfeits=card.opponent_forfeits,
        is_bound=players[0].is_bound,
        difference=pairings.get((label, baseline)),
        above_bound=pairings.get((label, bound)),
        seed_means=card.seed_means if len(players) > 1 else [],
    )
