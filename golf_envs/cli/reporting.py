"""What the commands that compare agents have in common."""

import inspect
import logging
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from golf_envs.cli.options import parse_settings
from golf_envs.cli.terminal import console, print_json, progress_bar

if TYPE_CHECKING:
    from golf_envs.evaluation.results import Report

Agents = Annotated[
    list[str] | None,
    typer.Option(
        metavar="A,B,...",
        help="Names, agent cards, run folders, my_file.py:function or package.module:Class; "
        "name@option=value sets an option.  [default: the quick shipped agents]",
    ),
]
Opponents = Annotated[
    list[str] | None,
    typer.Option(
        metavar="A,...",
        help="One agent for all other sides, or one for each.  "
        "[default: heuristic in Kargo, longest_run in a Golf match]",
    ),
]
Episodes = Annotated[
    int | None, typer.Option(metavar="N", help="Deals.  [default: 2000, or the suite's]")
]
Seed = Annotated[int | None, typer.Option(metavar="N", help="Chooses the deals.  [default: 0]")]
Baseline = Annotated[
    str | None, typer.Option(metavar="AGENT", help="Measure paired differences from this agent.")
]
BoundEpisodes = Annotated[
    int | None,
    typer.Option(
        metavar="N", help="Golf deals to solve for the known-stock bound.  [default: 500 holes]"
    ),
]
BatchSize = Annotated[
    int | None,
    typer.Option(metavar="N", help="Games played in step; 1 for an agent that remembers its game."),
]
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="FOLDER",
        help="Write JSON, CSV, Markdown, LaTeX and HTML here. An interrupted run resumes from it.",
    ),
]
Load = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Play nothing, and show this results.json instead."),
]


def names(listed: Iterable[str] | None) -> list[str] | None:
    """Agents from a repeatable option, split at commas. A path may have commas of its own."""
    if listed is None:
        return None
    groups = ([text] if Path(text[:255]).exists() else text.split(",") for text in listed)
    return [name.strip() for group in groups for name in group if name.strip()]


def run(
    function: Callable[..., Any],
    agents: Any,
    env: Any,
    settings: Iterable[str] | dict[str, Any] | None,
    **arguments: Any,
) -> "Report":
    """Call `evaluate` or `tournament` under a progress bar."""
    options = settings if isinstance(settings, dict) else parse_settings(settings)
    for name in options.keys() & inspect.signature(function).parameters.keys():
        advice = f"use --{name.replace('_', '-')}" if name in arguments else "see --help"
        raise ValueError(f"{name} is not an env option; {advice}")
    if arguments.get("batch_size") is None:
        arguments.pop("batch_size", None)
    if "opponents" in arguments:
        arguments["opponents"] = names(arguments["opponents"])
    try:
        # A user's module may print as it loads.
        with progress_bar("Playing") as update, redirect_stdout(sys.stderr):
            return function(agents, env, progress=update, **arguments, **options)
    except KeyboardInterrupt:
        resumable = arguments.get("out") is not None
        advice = "Run the same command to resume." if resumable else "With --out, a run can resume."
        print(f"Interrupted. {advice}", file=sys.stderr)
        raise


def report_on(function: Callable[..., Any], game: str, agents: Any, **arguments: Any) -> None:
    """All that `benchmark` and `tournament` do, given their parameters."""
    source, as_json, out = arguments.pop("load"), arguments.pop("as_json"), arguments["out"]
    report = _load(source, out) if source else run(function, names(agents), game, **arguments)
    show(report, as_json, out)
    exit_on_faults(report)


def _load(path: Path, out: Path | None) -> "Report":
    from golf_envs.evaluation.jobs.resuming import write_reports
    from golf_envs.evaluation.reports.printing import read_results

    report = read_results(path / "results.json" if path.is_dir() else path)
    if out:
        write_reports(report, out)
    return report


def show(report: "Report", as_json: bool, out: Path | None = None, **more_json: Any) -> None:
    from golf_envs.evaluation.reports.text import faults_text, print_report

    if as_json:
        print_json(report.model_dump(mode="json") | more_json)
    else:
        print_report(report, console())
    if report.faults:
        debugging = logging.getLogger("golf_envs").level == logging.DEBUG
        print(f"\n{faults_text(report, tracebacks=debugging)}", file=sys.stderr)
    if out:
        resumed = f"Resumed from {report.resumed_parts:,} parts. " * bool(report.resumed_parts)
        print(f"\n{resumed}Wrote {out / 'report.html'} and the files beside it.", file=sys.stderr)


def exit_on_faults(report: "Report") -> None:
    if report.faults:
        raise typer.Exit(1)
