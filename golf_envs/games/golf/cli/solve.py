"""`golf-envs solve`: best play for one Golf position, or figures for many deals."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from golf_envs.cli.options import Cluster, Jobs, Json
from golf_envs.cli.terminal import print_json, progress_bar
from golf_envs.core.files import read_text, write_file

if TYPE_CHECKING:
    from golf_envs.games.golf.rules.board import Board

_STANDARD = "-"
_NUMBERS = re.compile(r"[-–0-9,\s]*")


def command(
    what: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="DEALS|FILE",
            help="Deal numbers and ranges, or a file with a board or a list of deals. "
            "With none, or -, standard input is read.",
        ),
    ] = None,
    rules: Annotated[
        str, typer.Option(metavar="NAME", help="strict, queens_on_kings or wrap.")
    ] = "strict",
    stock_bonus: Annotated[
        bool, typer.Option("--stock-bonus", help="A win scores minus the cards left in the stock.")
    ] = False,
    hidden: Annotated[
        bool, typer.Option("--hidden", help="Hide the order of the stock. Takes seconds a deal.")
    ] = False,
    objective: Annotated[
        str, typer.Option(metavar="NAME", help="With --hidden: play for the score, or to win.")
    ] = "score",
    memory_gb: Annotated[
        float, typer.Option(metavar="GB", help="With --hidden: the limit for each process.")
    ] = 4.0,
    csv: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Write a row for each deal; - is standard output."),
    ] = None,
    winnable: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="List the deals that can be won, for the envs' deals=."),
    ] = None,
    as_json: Json = False,
    jobs: Jobs = None,
    cluster: Cluster = None,
    columns: Annotated[int, typer.Option(metavar="N", help="A smaller Golf: its columns,")] = 7,
    depth: Annotated[int, typer.Option(metavar="N", help="the cards in each column,")] = 5,
    stock_size: Annotated[int, typer.Option(metavar="N", help="and the cards in its stock.")] = 16,
) -> None:
    """Find best play in Golf, with the stock known or hidden.

    \b
    Examples:
      golf-envs solve 906
      golf-envs solve board.txt --hidden --objective win
      golf-envs solve 1-10000 --rules wrap --csv scores.csv --winnable winnable.txt
    """
    from golf_envs.games.golf.analysis import solving
    from golf_envs.games.golf.cli import solve_report
    from golf_envs.games.golf.rules.deals import position
    from golf_envs.games.golf.rules.size import Size
    from golf_envs.games.golf.solvers.goal import Goal

    goal = Goal.checked(rules, stock_bonus, objective)
    size = Size.checked(columns, depth, stock_size)
    if goal.objective == "win" and not hidden:
        raise ValueError(
            "--objective win needs --hidden; with the stock known, best play wins if it can"
        )
    what = what or [_STANDARD]
    outputs = [path for path in (csv, winnable) if path is not None]
    _check_outputs(outputs, what, as_json)
    deals = _read(what)
    asked = solving.SolveSettings(goal, hidden, memory_gb, size)
    settings = solving.recorded(asked)

    if not isinstance(deals, list) or (len(deals) == 1 and not outputs):
        if outputs:
            raise ValueError("--csv and --winnable are for numbered deals; for a board, use --json")
        deal = deals[0] if isinstance(deals, list) else None
        board = position(deals[0], size) if isinstance(deals, list) else size.fitting(deals)
        with progress_bar("Solving"):
            result = {"deal": deal} | solve_report.solve_one(board, goal, hidden, memory_gb)
        if as_json:
            print_json(settings | result)
        else:
            solve_report.print_one(board, asked, result)
        return

    results: list[solving.SolvedDeal] = []
    writers: dict[str | None, Callable[[], str]] = {
        csv: lambda: solving.csv_text(results, asked),
        winnable: lambda: solving.winnable_text(results, asked),
    }
    try:
        with progress_bar("Solving") as update:
            update(0, len(deals))
            for solved in solving.solve_deals(deals, asked, jobs, cluster):
                results.append(solved)
                update(len(results), len(deals))
    except (KeyboardInterrupt, OSError):
        for name in outputs:
            if results and name != _STANDARD:
                write_file(f"{name}.partial", writers[name]())
                print(f"The {len(results):,} deals solved are in {name}.partial", file=sys.stderr)
        raise
    for name in outputs:
        if name == _STANDARD:
            print(writers[name](), end="")
        else:
            write_file(name, writers[name]())
    distinct = list({solved.deal: solved for solved in results}.values())
    figures = solving.summary(distinct, goal, hidden)
    repeats = len(results) - len(distinct)
    figures["notes"] = [f"Each deal counts once; repeats left out: {repeats:,}."] * bool(repeats)
    if as_json:
        print_json(settings | figures)
    elif _STANDARD not in outputs:
        solve_report.print_many(asked, figures)


def _read(what: list[str]) -> "Board | list[int]":
    from golf_envs.core.deal_lists import MAX_DEALS, parse_deal_numbers
    from golf_envs.games.golf.rules.board import parse_board

    limit, source = 25 * MAX_DEALS, what[0]
    if what == [_STANDARD]:
        if sys.stdin.isatty():
            raise ValueError("give deal numbers or a file, as in: golf-envs solve 906")
        source = "standard input"
        data = sys.stdin.buffer.read(limit + 1)
        if len(data) > limit:
            raise ValueError(f"{source}: is longer than the limit of {limit:,} bytes")
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise ValueError(f"{source}: is not UTF-8 text") from None
    elif len(what) == 1 and not _NUMBERS.fullmatch(source):
        text = read_text(source, limit)
    else:
        source, text = "the command", " ".join(what)
    # Every board has a labelled line, and no list of deals has a colon outside its comments.
    if re.search(r"^[^#\n]*:", text, re.MULTILINE):
        return parse_board(text, source)
    if deals := parse_deal_numbers(text, source):
        return deals
    raise ValueError(f"{source}: has no board and no deal numbers")


def _check_outputs(outputs: list[str], inputs: list[str], as_json: bool) -> None:
    """Refuse now what would otherwise fail, or destroy a file, after the long work."""
    if outputs.count(_STANDARD) + as_json > 1:
        raise ValueError("only one of --json, --csv and --winnable can use standard output")
    taken = {Path(name).resolve() for name in inputs if Path(name[:255]).is_file()}
    for name in outputs:
        path = Path(name).resolve()
        if name == _STANDARD:
            continue
        if path.is_dir() or not path.parent.is_dir():
            raise ValueError(f"{name}: cannot be written; give a file in a folder that exists")
        if path in taken:
            raise ValueError(f"{name}: this command uses it already; choose another name")
        taken.add(path)
