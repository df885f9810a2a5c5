"""What a benchmark, a round robin and a drive report. `results.json` holds one of them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat

from golf_envs import __version__
from golf_envs.core.checks import suggest
from golf_envs.core.schemas import FormatVersion
from golf_envs.evaluation.matches.faults import Fault

MAX_RESULTS_BYTES = 100_000_000

Figure = Annotated[float, Field(gt=-1e15, lt=1e15)]
"""Bounded, so that no file's figures can overflow a chart's arithmetic."""
Interval = tuple[Figure, Figure]


class _Figures(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Estimate(_Figures):
    mean: Figure
    ci95: Interval | None
    """None when there is one deal."""


class Sampled(Estimate):
    episodes: int
    deals: int | None = None
    """The distinct ones among the episodes, which the interval counts. None in older files."""


class Measure(Estimate):
    is_share: bool


class Pairing(Sampled):
    """One agent measured against another, over the deals that both played."""

    agent: str
    against: str
    gap: Estimate | None = None
    """The difference of their gaps: the same quantity as `mean`, with less luck in it."""


class Mistake(_Figures):
    """`env.reset(seed=env_seed, options={"episode": episode})` starts the game that it was in."""

    cost: Figure
    deal: int | None
    """Its number, if it came from a list."""
    episode: int
    move: int
    """Counted from 1."""
    board: str
    action: int
    better_action: int
    legal: bool
    position: str
    """For people to read, as are `chose` and `better`."""
    chose: str
    better: str

    def __str__(self) -> str:
        deal = "Episode" if self.deal is None else f"Deal {self.deal}, episode"
        return (
            f"{deal} {self.episode}, move {self.move}: {self.cost:.2f} cards given away\n\n"
            f"{self.position}\nChose:  {self.chose}\nBetter: {self.better}"
        )


class Regret(Sampled):
    """The expected cards that an agent's own moves give away in an episode."""

    by_stage: dict[str, Figure]
    """The mean, split by the cards in the stock."""
    choices: int
    """Positions with more than one legal action."""
    best_share: Figure
    """Of the choices, how many were best moves."""
    illegal_moves: int
    costliest: list[Mistake]
    deals_too_large: list[int]
    """Left out for lack of memory: their numbers, or their episodes if they have none."""


class AgentResult(_Figures):
    agent: str
    mean: Figure
    ci95: Interval | None
    win_rate: Figure
    win_ci95: Interval | None
    episodes: int
    forfeits: int
    deals: int | None = None
    style: dict[str, Measure] = {}
    """How its games were played, where the game has such measures."""


class BenchmarkRow(AgentResult):
    opponent_forfeits: int
    is_bound: bool
    """It saw the hidden stock."""
    difference: Pairing | None
    """From the baseline."""
    above_bound: Pairing | None
    seed_means: list[float]
    """One for each training seed, where several were combined."""
    gap: Estimate | None = None
    """Its score less each deal's exact optimum, or less `best_play`, where those are known."""
    regret: Regret | None = None


class RatedRow(AgentResult):
    rating: Figure
    rating_ci95: tuple[Figure | None, Figure | None] | None
    """An end is None where the results set no limit, as for an agent that never lost."""


class Curve(_Figures):
    """A training run's evaluations."""

    agent: str
    points: Annotated[list[tuple[Figure, Figure]], Field(min_length=1)]
    """Steps, and the mean."""


class Stored(_Figures):
    format: FormatVersion = 1
    kind: str
    version: str = __version__


class _Report(Stored):
    game: str
    title: str
    options: dict[str, Any]
    seed: int
    env_seed: int
    episodes: int
    metric: Literal["score", "reward a hole", "holes won"]
    results: Any
    faults: list[Fault]
    distributions: dict[str, list[tuple[Figure, Annotated[int, Field(gt=0, lt=2**63)]]]]
    """For each agent, every value that a game ended with, and how many did."""
    curves: list[Curve]
    resumed_parts: int
    deals: int | None = None
    forms: dict[str, dict[str, str]] = {}
    """The `observation` and `recall` that an agent was shown, unless all got the default."""
    given: dict[str, str] = {}
    """What a trained agent had beyond observations and rewards, as its card says."""
    notes: list[str] = []
    """Sentences about what the figures do not show. A clean run has none."""

    def __getitem__(self, agent: str) -> Any:
        rows = {row.agent: row for row in self.results}
        if agent not in rows:
            raise KeyError(f"no agent {agent!r} in these results; {suggest(str(agent), rows)}")
        return rows[agent]


class Benchmark(_Report):
    """`mean` and `ci95` are those of the first agent; `report[name]` gives any agent's row."""

    kind: Literal["benchmark"] = "benchmark"
    results: Annotated[list[BenchmarkRow], Field(min_length=1)]
    suite: str | None
    opponents: list[str]
    baseline: str | None
    bound: Sampled | None
    """The known-stock bound's own mean."""
    pairings: list[Pairing]
    """The paired difference of every two agents."""
    seconds_per_decision: dict[str, NonNegativeFloat]
    partner: str | None = None
    """Who played beside each agent, if not a copy of itself."""
    seat: int | None = None
    """The one seat that the agents took, if they did not take each in turn."""
    optimum: Figure | None = None
    """The mean of the deals' exact optima."""
    best_play: Figure | None = None
    """Where listed deals keep their stock orders: best play's mean on those. Gaps are from it."""

    @property
    def mean(self) -> float:
        return self.results[0].mean

    @property
    def ci95(self) -> Interval | None:
        return self.results[0].ci95


class RoundRobin(_Report):
    kind: Literal["round_robin"] = "round_robin"
    results: Annotated[list[RatedRow], Field(min_length=1)]
    pairings: list[Pairing]
    """The reward a hole of one side played by `agent`, when `against` plays all the others."""


class Drive(_Report):
    kind: Literal["drive"] = "drive"
    results: Annotated[list[AgentResult], Field(min_length=1)]
    tables: int
    rounds: int
    entries: int
    """For each agent."""


Report = Benchmark | RoundRobin | Drive
