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
from golf_envs.evaluation.matches.entrants import labelled, learning_curves, open_entrants
from golf_envs.evaluation.matches.players import Player
from golf_envs.evaluation.matches.playing import MAX_EPISODES, Played, one_a_side
from golf_envs.evaluation.reports.printing import Benchmark
from golf_envs.evaluation.results import BenchmarkRow, Pairing
from golf_envs.evaluation.settings import Setting
from golf_envs.evaluation.statistics import Scorecard, Tally, across_seeds
from golf_envs.games.registry import describe

BOUND_HOLES = 500
"""Solving a hole takes as long as hundreds of quick games, so the bound uses the first deals."""


@dataclass(kw_only=True)
class _Card(Scorecard):
    """An entrant's running totals, with a task for each of its training seeds."""

    players: list[Player]
    tasks: list[int]
    listed: bool
    pairings: dict[str | None, Pairing] = field(default_factory=dict)
    seed_totals: Any = 0.0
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

    def seconds_per_decision(self) -> float:
        warm, cold = self.timings
        seconds, decisions = warm if warm[1] else cold
        return seconds / max(decisions, 1)


def run_benchmark(
    work: Work,
    agents: Any = None,
    opponents: Any = None,
    baseline: str | None = None,
    bound_episodes: int | None = None,
    fewer: Mapping[str, int] | None = None,
) -> Benchmark:
    """`fewer` gives slow agents a smaller number of deals, which are the first of the same ones."""
    setting = work.setting
    game, description = setting.game, describe(setting.game)
    named = labelled(agents, game)
    baseline = _baseline(named, baseline, description.baseline)
    rivals = _opponents(setting, opponents)
    entrants = open_entrants(named, game)
    counts = dict(fewer or {})
    bound = next((label for label, seeds in entrants.items() if seeds[0].is_best_bound), None)
    if bound is None and (solved := _bound_episodes(setting, bound_episodes)):
        bound = next(reversed(labelled([*named, description.bound_agent])))
        entrants[bound], counts[bound] = [Player(bound, description.bound_agent, game)], solved

    tasks: list[Matchup] = []
    cards = {}
    for label, players in entrants.items():
        indices = [len(tasks) + seed for seed in range(len(players))]
        cards[label] = _Card(players=players, tasks=indices, listed=label in named)
        deals = min(counts.get(label, MAX_EPISODES), setting.episodes)
        tasks += [Matchup([player, *rivals], setting.env_seed, deals) for player in players]
    against = list(dict.fromkeys(player.label for player in rivals))
    work.curves = learning_curves(entrants)
    _play(tasks, cards, work, ", ".join(against))

    listed = {label: card for label, card in cards.items() if card.listed}
    return work.finish(
        Benchmark,
        results=[_row(label, card, baseline, bound) for label, card in listed.items()],
        suite=setting.suite.name if setting.suite else None,
        opponents=against,
        baseline=baseline,
        bound=cards[bound].values.estimate() if bound else None,
        pairings=[
            p for card in listed.values() for p in card.pairings.values() if p.against in listed
        ],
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


def _play(tasks: Sequence[Matchup], cards: Mapping[str, _Card], work: Work, against: str) -> None:
    """Fill in the cards, with the paired difference of every two."""
    gaps: dict[tuple[str, str], Tally] = defaultdict(Tally)
    for first, block in work.blocks(tasks):
        values = {}
        for label, card in cards.items():
            if parts := [block[index] for index in card.tasks if index in block]:
                results = np.stack([joined(run) for run in parts])
                values[label] = card.add(parts, results)
                for player, games in zip(card.players, results, strict=True):
                    if card.listed:
                        work.log(label, player.label, against, first, games[..., 0])
        for one, other in combinations(values, 2):
            shared = min(len(values[one]), len(values[other]))
            gap = values[one][:shared] - values[other][:shared]
            gaps[one, other].add(gap)
            gaps[other, one].add(-gap)
    for (one, other), gap in gaps.items():
        paired = across_seeds(gap.estimate(), cards[one].seed_means, cards[other].seed_means)
        cards[one].pairings[other] = Pairing(agent=one, against=other, **dict(paired))


def _row(label: str, card: _Card, baseline: str | None, bound: str | None) -> BenchmarkRow:
    return BenchmarkRow(
        agent=label,
        **card.figures(*(card.seed_totals / card.values.count).tolist()),
        opponent_forfeits=card.opponent_forfeits,
        is_bound=card.players[0].is_bound,
        difference=card.pairings.get(baseline),
        above_bound=card.pairings.get(bound),
        seed_means=card.seed_means if len(card.players) > 1 else [],
    )
