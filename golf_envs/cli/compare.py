"""`golf-envs compare`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import golf_envs
from golf_envs.cli.options import Json, labelled_paths
from golf_envs.cli.terminal import console, print_json

if TYPE_CHECKING:
    from golf_envs.experiments.comparison import Comparison


def command(
    methods: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[LABEL=]FOLDER...",
            help="Folders of runs; those with one label are one method's.  "
            "[default: just the references]",
        ),
    ] = None,
    task: Annotated[
        str | None,
        typer.Option(
            "--task", metavar="TASK", help="This task alone.  [default: all that have runs]"
        ),
    ] = None,
    references: Annotated[bool, typer.Option(help="Add the shipped references.")] = True,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write the tables and curves here.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Put methods' runs of the benchmark tasks beside the references.

    \b
    Examples:
      golf-envs compare mine=runs/mine mlp=runs/mlp --out results
      golf-envs compare --task golf-small-v1
    """
    named = labelled_paths(methods or [])
    show(golf_envs.compare(named, task=task, references=references, out=out), as_json)
    if out:
        print(f"\nWrote {out / 'report.html'} and the files beside it.", file=sys.stderr)


def show(comparison: "Comparison", as_json: bool) -> None:
    from golf_envs.evaluation.reports.text import print_tables
    from golf_envs.experiments.tables import tables_of

    if as_json:
        print_json(comparison.model_dump(mode="json"))
    else:
        print_tables(tables_of(comparison), console())
