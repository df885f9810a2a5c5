"""`golf-envs plot`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import golf_envs
from golf_envs.cli.options import labelled_paths


def command(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="[LABEL=]PATH...",
            help="Run folders, folders of seeds or CSV files; those with one label are one "
            "method's seeds. Or the folder of one benchmark or tournament.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .pdf, .png or .svg file.")] = Path(
        "figure.pdf"
    ),
    x: Annotated[str, typer.Option("--x", metavar="CLOCK", help="steps or seconds.")] = "steps",
    y: Annotated[
        str, typer.Option("--y", metavar="COLUMN", help="A column of the runs' logs.")
    ] = "eval/mean",
    band: Annotated[
        str, typer.Option(metavar="KIND", help="Over a method's seeds: ci95 or range.")
    ] = "ci95",
    optimum: Annotated[
        float | None,
        typer.Option(metavar="VALUE", help="Draw the optimum here.  [default: where it is known]"),
    ] = None,
    no_optimum: Annotated[bool, typer.Option("--no-optimum", help="Leave it out.")] = False,
) -> None:
    """Draw learning curves, or a benchmark's results, for a paper.

    \b
    Examples:
      golf-envs plot PPO=runs/ppo DQN=runs/dqn --x seconds --out curves.pdf
      golf-envs plot results --out gap.pdf
    """
    if no_optimum and optimum is not None:
        raise ValueError("give --optimum or --no-optimum, not both")
    line = not no_optimum if optimum is None else optimum
    named = labelled_paths(sources)
    source = sources[0] if named == sources[:1] else named
    golf_envs.plot(source, out, x=x, y=y, band=band, optimum=line)  # type: ignore[arg-type]
    print(f"Wrote {out}.", file=sys.stderr)
