"""A round robin: every agent meets every other, on the same deals, from every seat."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations, permutations

import numpy as np

from golf_envs.core.checks import whole_number
from golf_envs.evaluation.jobs.tasks import Matchup
from golf_envs.evaluation.jobs.work import Work, joined
from golf_envs.evaluation.matches.players import Player
from golf_envs.evaluation.matches.playing import side_count
from golf_envs.evaluation.ratings import ratings
from golf_envs.evaluation.reports.printing import RoundRobin
from golf_envs.evaluation.results import Curve, Pairing, RatedRow
from golf_envs.evaluation.settings import Setting
from golf_envs.evaluation.statistics import Tally

MAX_DEALS = 1_000_000
"""The ratings' intervals need every deal's points in memory."""

Pair = tuple[int, int]


def run_round_robin(
    setting: Setting, work: Work, players: Sequence[Player], curves: list[Curve]
) -> RoundRobin:
    """With three or more sides, each agent sits alone among copies of each other agent."""
    deals = whole_number("a round robin's episodes", setting.episodes, 1, MAX_DEALS)
    sides, numbers = side_count(setting.game), range(len(players))
    pairs = list(combinations(numbers, 2) if sides == 2 else permutations(numbers, 2))
    tasks = [
        Matchup([players[one], *[players[other]] * (sides - 1)], setting.env_seed, deals)
        for one, other in pairs
    ]
    labels = [player.label for player in players]
    cells: dict[Pair, Tally] = defaultdict(Tally)
    values, wins = [Tally() for _ in players], [Tally() for _ in players]
    points: dict[Pair, list[np.ndarray]] = defaultdict(list)
    forfeits: Counter[int] = Counter()
    for first, block in work.blocks(tasks):
        alone: dict[Pair, np.ndarray] = {}
        for index, (one, other) in enumerate(pairs):
            results = joined(block[index])
            alone[one, other] = results[..., 0]
            if sides == 2:  # The same games, from the other side. Columns are seats.
                alone[other, one] = results[:, ::-1, 1]
            lead = np.sign(results["value"][..., :1] - results["value"][..., 1:])
            points[one, other].append((1 + lead.mean(axis=(1, 2))) / 2)
            forfeits[one] += int(results["forfeit"][..., 0].sum())
            forfeits[other] += int(results["forfeit"][..., 1:].sum())
        for (one, other), games in alone.items():
            cells[one, other].add(games["value"].mean(axis=1))
            work.log(labels[one], labels[one], labels[other], first, games)
        for one in numbers:
            games = np.hstack([alone[one, other] for other in numbers if other != one])
            values[one].add(games["value"].mean(axis=1))
            wins[one].add(games["won"].mean(axis=1))

    rated = ratings({pair: np.concatenate(blocks) for pair, blocks in points.items()}, len(players))
    rows = [
        RatedRow(
            agent=labels[one],
            **dict(values[one].estimate()),
            win_rate=wins[one].mean,
            win_ci95=wins[one].rate().ci95,
            episodes=deals,
            forfeits=forfeits[one],
            rating=rated[one].mean,
            rating_ci95=rated[one].ci95,
        )
        for one in numbers
    ]
    return work.finish(
        RoundRobin,
        **setting.summary(),
        metric="reward a hole",
        results=sorted(rows, key=lambda row: -row.rating),
        curves=curves,
        pairings=[
            Pairing(
                agent=labels[one], against=labels[other], episodes=deals, **dict(cell.estimate())
            )
            for (one, other), cell in sorted(cells.items())
        ],
    )
