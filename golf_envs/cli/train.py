"""`golf-envs train`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

import golf_envs
from golf_envs.cli import reporting
from golf_envs.cli.compare import show as show_comparison
from golf_envs.cli.options import Json, parse_settings
from golf_envs.cli.terminal import progress_bar
from golf_envs.core.checks import require_extra

ConfigSettings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Replace a config value: ppo.n_envs=256. Repeatable."
    ),
]
Trust = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE.py:NAME", help="Code that the config names and may run."),
]

_STAGES = {
    "teacher": "teacher's games",
    "ppo": "PPO",
    "dqn": "DQN",
    "recurrent_ppo": "recurrent PPO",
}


def command(
    config: Annotated[
        str | None, typer.Argument(metavar="[CONFIG]", help="A YAML file or a shipped config.")
    ] = None,
    settings: ConfigSettings = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="A new folder.  [default: runs/CONFIG]")
    ] = None,
    seeds: Annotated[
        str | None, typer.Option(metavar="A,B,C", help="Train once for each seed.")
    ] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Go on with a run that was stopped.")
    ] = None,
    trust: Trust = None,
    compare: Annotated[
        bool, typer.Option(help="End with a benchmark beside the baselines.")
    ] = True,
    as_json: Json = False,
    task: Annotated[
        str | None,
        typer.Option(
            "--task", metavar="TASK", help="Train, validate and test on a benchmark task."
        ),
    ] = None,
) -> None:
    """Train an agent, then compare it with the baselines.

    Ctrl-C saves and stops.

    \b
    Examples:
      golf-envs train golf_quick
      golf-envs train golf_mlp --task golf-small-v1 --seeds 0,1,2,3,4 --out runs/mlp
      golf-envs train kargo_ppo --set ppo.total_timesteps=5e6 --seeds 0,1,2
      golf-envs train --resume runs/golf_quick
    """
    if (config is None) == (resume is None) or (resume and (out or seeds or task)):
        raise ValueError("give a config, such as golf_quick, or else --resume RUN by itself")
    require_extra("train")
    from golf_envs.training import api
    from golf_envs.training.stopping import Stopped

    values, trusted = parse_settings(settings), trust or []
    if task and values.setdefault("task", task) != task:
        raise ValueError("give the task once, by --task or by --set")
    try:
        with _progress() as progress:
            if config is not None:
                numbers = None if seeds is None else _numbers(seeds)
                folder = api.train(
                    config, values, out=out, seeds=numbers, trust=trusted, progress=progress
                )
            elif resume is not None:
                folder = api.resume(resume, values, trust=trusted, progress=progress)
    except Stopped as stop:
        print(stop, file=sys.stderr)
        raise typer.Exit(stop.exit_status) from None
    print(f"Saved in {folder}", file=sys.stderr)
    if compare:
        _compare(folder, as_json)


def _numbers(seeds: str) -> list[int]:
    try:
        return [int(seed) for seed in seeds.split(",")]
    except ValueError:
        raise ValueError(f"--seeds takes numbers, such as 0,1,2, not {seeds!r}") from None


@contextmanager
def _progress() -> Iterator[Callable[[Path, Any], None]]:
    """One bar for each stage of each run, and a line for each validation."""
    with ExitStack() as shown:
        bars: dict[str, Callable[[float, float], None]] = {}

        def report(run: Path, update: Any) -> None:
            title = f"{run.name}: {_STAGES.get(update.stage, update.stage)}"
            if title not in bars:
                shown.close()
                bars[title] = shown.enter_context(progress_bar(title))
            bars[title](update.done, update.total)
            if update.mean is not None:
                done = f"{update.done:>{len(f'{update.total:,}')},} of {update.total:,}"
                print(f"{title} {done}, validation {update.mean:.3f}", file=sys.stderr)

        yield report


def _compare(folder: Path, as_json: bool) -> None:
    """Print the run's benchmark beside its task's references, or the quick hand-written agents."""
    from golf_envs.core.importing import names_code
    from golf_envs.core.schemas import read_yaml
    from golf_envs.evaluation.api import evaluate
    from golf_envs.evaluation.matches.entrants import quick_agents
    from golf_envs.games.registry import make_game
    from golf_envs.training.config import Config
    from golf_envs.training.run_folder import CONFIG, runs_in

    config = read_yaml(Config, runs_in(folder)[0] / CONFIG)
    if config.task:
        show_comparison(golf_envs.compare(folder), as_json)
        return
    # Any code here was trusted a moment ago, to train.
    run = f"{folder}@policy={config.network}" if names_code(config.network) else folder
    game = make_game(config.game, **config.env | config.evaluation.env)
    agents = [*quick_agents(game, trained=False), run]
    opponent = [config.evaluation.opponent] if game.players > 1 else None
    reporting.show(reporting.run(evaluate, agents, game, None, opponents=opponent), as_json)
