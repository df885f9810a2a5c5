"""A report's tables as plain text cells, which each format then escapes in its own way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from golf_envs.evaluation.results import (
    AgentResult,
    Benchmark,
    BenchmarkRow,
    Drive,
    Interval,
    Report,
    RoundRobin,
)

Column = tuple[str, Callable[[Any], str]]


@dataclass
class ReportTable:
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.title = printable(self.title)
        for texts in (self.header, self.notes, *self.rows):
            texts[:] = map(printable, texts)


def printable(text: str) -> str:
    """Control characters spelled out, so that a name cannot steer a terminal or break a row."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def tables_of(report: Report) -> list[ReportTable]:
    if isinstance(report, Benchmark):
        return [_benchmark(report)]
    if isinstance(report, Drive):
        return [_drive(report)]
    return [_ratings(report), cross_table(report)]


def figure(report: Report, estimate: Any, sign: str = "") -> str:
    """A mean with its margin, or nothing for None."""
    if estimate is None:
        return ""
    digits = (3 if report.metric == "reward a hole" else 2) + (report.episodes >= 500_000)
    mean = f"{estimate.mean:{sign}z.{digits}f}"
    if estimate.ci95 is None:
        return mean
    return f"{mean} ± {(estimate.ci95[1] - estimate.ci95[0]) / 2:.{digits}f}"


def _share(row: AgentResult) -> str:
    digits = 1 + (row.episodes >= 50_000)
    return f"{row.win_rate:.{digits}%}" + _ends(row.win_ci95, digits, 100)


def _ends(interval: Interval | None, digits: int = 0, scale: int = 1) -> str:
    return f" ({'–'.join(f'{scale * end:.{digits}f}' for end in interval)})" if interval else ""


def _duration(seconds: float | None) -> str:
    if not seconds:
        return ""
    size, unit = next(u for u in ((1, "s"), (1e-3, "ms"), (0, "µs")) if seconds >= u[0])
    return f"{float(f'{seconds / (size or 1e-6):.2g}'):g} {unit}"


def _table(
    title: str, rows: Sequence[Any], columns: Sequence[Column], notes: list[str]
) -> ReportTable:
    """A column with nothing in it is left out."""
    forfeits: Column = ("forfeits", lambda row: f"{row.forfeits:,}" if row.forfeits else "")
    kept = [column for column in (*columns, forfeits) if any(map(column[1], rows))]
    cells = [[cell(row) for _, cell in kept] for row in rows]
    return ReportTable(title, [heading for heading, _ in kept], cells, notes)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def _benchmark(report: Benchmark) -> ReportTable:
    def name(row: BenchmarkRow) -> str:
        seeds = f" ({len(row.seed_means)} seeds)" if row.seed_means else ""
        return row.agent + seeds + " (bound)" * row.is_bound

    uneven = any(row.episodes != report.episodes for row in report.results)
    columns: list[Column] = [
        ("agent", name),
        ("deals", lambda row: f"{row.episodes:,}" * uneven),
        (report.metric, lambda row: figure(report, row, "" if report.metric == "score" else "+")),
        ("wins", _share),
        (f"vs {report.baseline}", lambda row: figure(report, row.difference, "+")),
        ("above bound", lambda row: figure(report, row.above_bound)),
        ("a move", lambda row: _duration(report.seconds_per_decision.get(row.agent))),
    ]
    title = f"{report.title}, {_counted(report.episodes, 'deal')}"
    return _table(title, report.results, columns, _benchmark_notes(report))


def _benchmark_notes(report: Benchmark) -> list[str]:
    better = "Lower" if report.metric == "score" else "Higher"
    notes = [f"{better} is better. Intervals are 95%, and differences are paired by deal."]
    if report.opponents:
        notes.append(f"Against {', '.join(report.opponents)}; each deal is played from every side.")
    if report.bound:
        deals = _counted(report.bound.episodes, "deal")
        first = "the first " * (report.bound.episodes < report.episodes)
        notes.append(
            f"The bound is best play with the stock known: {figure(report, report.bound)} "
            f"on {first}{deals}."
        )
    if any(row.episodes < report.episodes for row in report.results):
        notes.append("An agent with fewer deals played the first of them.")
    if any(row.seed_means for row in report.results):
        notes.append("Where training seeds are combined, intervals include their variation.")
    notes += [
        f"{row.agent} was handed {_counted(row.opponent_forfeits, 'game')} by forfeit."
        for row in report.results
        if row.opponent_forfeits
    ]
    return notes


def _ratings(report: RoundRobin) -> ReportTable:
    columns: list[Column] = [
        ("agent", lambda row: row.agent),
        ("rating", lambda row: f"{row.rating:.0f}{_ends(row.rating_ci95)}"),
        (report.metric, lambda row: figure(report, row, "+")),
        ("wins", _share),
    ]
    notes = [
        f"Round robin: each pair plays the same {_counted(report.episodes, 'deal')} from every "
        "side. Intervals are 95%.",
        "Ratings are on the Elo scale, with a mean of 1500.",
    ]
    return _table(report.title, report.results, columns, notes)


def cross_table(report: Benchmark | RoundRobin) -> ReportTable:
    """Columns go by number, so that many agents, or long names, still fit."""
    cells = {(pairing.agent, pairing.against): pairing for pairing in report.pairings}
    agents = [row.agent for row in report.results]
    rows = [
        [f"{number} {agent}", *(figure(report, cells.get((agent, other)), "+") for other in agents)]
        for number, agent in enumerate(agents, 1)
    ]
    note = (
        f"The row's {report.metric} less the column's, on the same deals."
        if isinstance(report, Benchmark)
        else "The row's reward a hole, when the column's agent plays every other side."
    )
    header = ["agent", *(f"vs {number}" for number in range(1, len(agents) + 1))]
    return ReportTable("Cross-table", header, rows, [note])


def _drive(report: Drive) -> ReportTable:
    columns: list[Column] = [
        ("agent", lambda row: row.agent),
        ("holes won an entry", lambda row: figure(report, row)),
        ("drives taken", _share),
    ]
    entry = "pair" if report.options.get("partners") else "single"
    notes = [
        f"{_counted(report.episodes, 'drive')} of {_counted(report.rounds, 'round')} at "
        f"{report.tables} tables. Each agent enters {_counted(report.entries, entry)}.",
        "Winners move up a table. The most holes won takes a drive, and a tie shares it.",
        "Intervals are 95%.",
    ]
    return _table(report.title, report.results, columns, notes)
