"""Benchmarks and tournaments from Python."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, Unpack

from golf_envs.core.checks import one_of
from golf_envs.evaluation.benchmark import run_benchmark
from golf_envs.evaluation.drive import run_drive
from golf_envs.evaluation.jobs.work import Work
from golf_envs.evaluation.matches.entrants import labelled, open_entrants
from golf_envs.evaluation.matches.playing import BATCH_SIZE
from golf_envs.evaluation.reports.printing import Benchmark, Drive, RoundRobin
from golf_envs.evaluation.settings import common_home, open_setting
from golf_envs.games.registry import find_game, game_name

if TYPE_CHECKING:
    from golf_envs.typing import AgentLike, Agents, GameLike, GameOptions

TOURNAMENT_EPISODES = 1_000
FORMATS = ("round_robin", "drive")


def evaluate(
    agents: "Agents | None" = None,
    env: "GameLike | None" = None,
    *,
    episodes: int | None = None,
    seed: int | None = None,
    opponents: "AgentLike | Sequence[AgentLike] | None" = None,
    baseline: "AgentLike | None" = None,
    bound_episodes: int | None = None,
    jobs: int | None = 1,
    cluster: str | None = None,
    batch_size: int = BATCH_SIZE,
    out: str | os.PathLike[str] | None = None,
    progress: Callable[[float, float], None] | None = None,
    partner: "AgentLike | None" = None,
    time_limit: float | None = None,
    regret: bool | int = False,
    **options: "Unpack[GameOptions]",
) -> Benchmark:
    """Play agents on the same deals, and report their results with 95% intervals.

    Args:
        agents: Anything that `make_agent` opens, such as a function of one observation and mask;
            a list of those; or a dict of them by label, where a list is one method's training
            seeds. None is the quick shipped agents.
        env: A game's name or env id; a suite's name or file; or an env. By default, the game on
            which the runs among `agents` all trained, or else Golf.
        episodes: Deals, 2,000 by default. In a match each is played once from every side.
        seed: Chooses the deals, 0 by default.
        opponents: In a match: one agent for all the other sides, or a list with one for each.
        baseline: The agent, or label, from which differences are measured.
        bound_episodes: Golf deals to solve for the known-stock bound; 0 leaves it out.
        jobs: Local processes; None is one for each core.
        cluster: A Dask scheduler's address.
        batch_size: Games played in step.
        out: A folder for the reports. A run that was interrupted resumes from it.
        progress: Called with the work done and the work in all.
        partner: In a game with partners: who plays beside each agent, if not a copy of itself.
        time_limit: Seconds that an agent may take over one batch of moves, or the run stops.
        regret: In Golf: solve deals, and add what each agent's moves give away. True solves all
            of a list of `deals`, or else about a minute's worth; a number is the holes to solve.
        options: The env's options, where `env` is a game's name.

    Returns:
        A `Benchmark`, which prints as tables. An agent's illegal moves forfeit their games, and are
        in its `faults`.

    Raises:
        ValueError: An agent, game or option is unknown, or an argument does not suit the game or
            suite.
        TypeError: An argument is of the wrong kind.

    Example:
        >>> def first_legal(observation, mask):
        ...     return mask.argmax()
        >>> agents = {"mine": first_legal, "random": "random"}
        >>> report = golf_envs.evaluate(agents, "golf", episodes=20, bound_episodes=0)
        >>> report["mine"].episodes, report["mine"].mean < report["random"].mean
        (20, True)
    """
    env, given = common_home(agents, "golf", options) if env is None else (env, options)
    setting = open_setting(env, given, seed, episodes)
    with Work(setting, jobs, cluster, batch_size, out, progress, time_limit) as work:
        return run_benchmark(work, agents, opponents, baseline, bound_episodes, partner, regret)


def tournament(
    agents: "Agents | None" = None,
    env: "GameLike | None" = None,
    *,
    format: Literal["round_robin", "drive"] = "round_robin",
    episodes: int | None = None,
    seed: int | None = None,
    tables: int | None = None,
    rounds: int | None = None,
    jobs: int | None = 1,
    cluster: str | None = None,
    batch_size: int = BATCH_SIZE,
    out: str | os.PathLike[str] | None = None,
    progress: Callable[[float, float], None] | None = None,
    time_limit: float | None = None,
    **options: "Unpack[GameOptions]",
) -> RoundRobin | Drive:
    """Play agents against each other, and rank them.

    Args:
        agents: Two or more, as for `evaluate`. Each training seed enters alone.
        env: As for `evaluate`. By default, the runs' own game, or else Kargo.
        format: In a `"round_robin"` every pair meets on the same deals. In a `"drive"` the winners
            move up a table after each round.
        episodes: Each pair's deals, or the drives held: 1,000 by default.
        tables: In a drive. By default, the fewest that give each agent as many entries.
        rounds: In a drive.
        seed, jobs, cluster, batch_size, out, progress, time_limit, options: As for `evaluate`.

    Returns:
        A `RoundRobin`, with ratings, or a `Drive`. Both print as tables.

    Raises:
        ValueError: There is only one agent or seat, or an argument does not suit the format.

    Example:
        >>> report = golf_envs.tournament(["random", "heuristic"], format="drive", episodes=20)
        >>> [row.agent for row in report.results]
        ['heuristic', 'random']
    """
    is_drive = one_of("format", str(format).replace("-", "_"), FORMATS) == "drive"
    if not is_drive and (tables, rounds) != (None, None):
        raise ValueError("tables and rounds belong to a drive; choose that format")
    given: dict[str, Any] = dict(options)
    if env is None:
        env, own = common_home(agents, "kargo", {})
        # A solo game's length and pay, or one hole, do not carry over to a match or a drive.
        solo = find_game(env)[0].for_several
        dropped = ("holes", "stock_bonus", "reward") if solo or is_drive else ()
        given = {name: value for name, value in own.items() if name not in dropped} | given
    if isinstance(env, str) and game_name(env):
        plugin, preset = find_game(env)
        env = plugin.for_several or env
        given = {**(find_game(env)[0].drive_options if is_drive else {}), **preset, **given}
    setting = open_setting(env, given, seed, episodes, TOURNAMENT_EPISODES)
    if setting.game.players == 1:
        raise ValueError("a tournament needs a game for two or more; a game for one has benchmarks")
    if setting.suite is None and (setting.opponents, setting.seat) != (None, None):
        raise ValueError(
            "a tournament seats its own agents; make the env with no opponents or seat"
        )
    with Work(setting, jobs, cluster, batch_size, out, progress, time_limit) as work:
        entrants = open_entrants(labelled(agents, setting.game), setting.game)
        players = [player for seeds in entrants.values() for player in seeds]
        if len(players) < 2:
            raise ValueError("a tournament needs two or more agents")
        work.introduce(entrants)
        if is_drive:
            return run_drive(work, players, tables, rounds)
        from golf_envs.evaluation.round_robin import run_round_robin  # It is slow to import.

        return run_round_robin(work, players)
