"""`golf-envs tune`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from golf_envs.cli.options import Json, number, parse_settings
from golf_envs.cli.terminal import print_json, progress_bar
from golf_envs.cli.train import ConfigSettings, Trust
from golf_envs.core.checks import require_extra
from golf_envs.core.files import quoted


def command(
    config: Annotated[
        str, typer.Argument(metavar="CONFIG", help="A config with a 'tune:' section.")
    ],
    settings: ConfigSettings = None,
    trials: Annotated[int | None, number("Finished trials that the study should reach.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="For the runs.  [default: studies/NAME]")
    ] = None,
    storage: Annotated[
        str | None, typer.Option(metavar="URL", help="Optuna's.  [default: SQLite in the folder]")
    ] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="The study's.  [default: CONFIG]")
    ] = None,
    trust: Trust = None,
    as_json: Json = False,
) -> None:
    """Search for good training settings, and write the best config.

    Run it again to go on, or on several machines with one --storage to share the work.

    \b
    Examples:
      golf-envs tune golf_tune --trials 20
      golf-envs train studies/golf_tune/best.yaml
    """
    require_extra("train")
    import optuna

    from golf_envs.training.stopping import Stopped
    from golf_envs.training.tuning import study_folder, tune

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with progress_bar("trials") as progress:
            study = tune(
                config,
                parse_settings(settings),
                out=out,
                storage=storage,
                name=name,
                trials=trials,
                trust=trust or [],
                progress=progress,
            )
    except Stopped as stop:
        print("stopped; the same command goes on with the study", file=sys.stderr)
        raise typer.Exit(stop.exit_status) from None
    best, written = study.best_trial, study_folder(study.study_name, out) / "best.yaml"
    states = [trial.state.name.lower() for trial in study.trials]
    counts = {state: states.count(state) for state in sorted(set(states))}
    chosen = best.user_attrs["settings"]
    notes = [
        "The best of several trials is flattered by its luck; train the config afresh, and report "
        "that run's benchmark."
    ] * (len(states) > 1)
    if as_json:
        summary = {"trial": best.number, "mean": best.value, "settings": chosen}
        found = {"trials": counts, "best": summary, "config": str(written), "notes": notes}
        print_json({"format": 1} | found)
        return
    print("Trials: " + ", ".join(f"{count} {state}" for state, count in counts.items()))
    print(f"Best: trial {best.number}, validation {best.value:.3f}")
    for key, value in chosen.items():
        print(f"  {key} = {value:.4g}" if isinstance(value, float) else f"  {key} = {value}")
    for note in notes:
        print(note)
    print(f"Train it with: golf-envs train {quoted(written)}")
