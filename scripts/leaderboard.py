"""Play the rows that docs/leaderboard.json lacks, and write docs/leaderboard.md from it.

python scripts/leaderboard.py                # new agents only; it resumes after an interrupt
python scripts/leaderboard.py --again ppo    # an agent that has changed
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

import golf_envs
from golf_envs.agents.cards import shipped_cards
from golf_envs.cli.options import Cluster, Jobs
from golf_envs.cli.terminal import progress_bar
from golf_envs.core.files import write_file
from golf_envs.evaluation.reports.tables import tables_of
from golf_envs.evaluation.settings import open_setting

PAGE = Path(__file__).parents[1] / "docs" / "leaderboard.md"

Row = dict[str, str]
"""Cells by heading, as the reports print them."""


class Board(NamedTuple):
    heading: str
    columns: tuple[str, ...]
    """The first ranks the rows."""
    slow: dict[str, int]
    """The episodes that slow agents play. 0 leaves one out."""


GAP = ("gap", "score", "wins")
GOLF = ("vs longest_run", "score", "wins", "above bound")
KARGO = ("reward a hole", "wins", "unfinished", "strokes")
LOWER_IS_BETTER = (GAP[0], GOLF[0])
_SOLVED = {"clairvoyant": 1000, "planner": 200, "planner_win": 200, "optimal": 10}
_STRICT = {"distilled_exact": 2000, "planner": 500, "planner_win": 500, "optimal": 40}
_OTHER_RULES = {"planner": 150, "planner_win": 150, "optimal": 0}
BOARDS = {
    "golf-solved-v1": Board("Strict rules", GAP, _SOLVED),
    "kargo-2p-v2": Board("Two players", KARGO, {"ismcts": 150}),
    "kargo-3p-v2": Board("Three players", KARGO, {"ismcts": 60}),
    "kargo-4p-v2": Board("Four players", KARGO, {"ismcts": 50}),
    "kargo-own-ball-v2": Board("Partners with a ball each", KARGO, {"ismcts": 50}),
    "kargo-alternate-v2": Board("Partners with one ball", KARGO, {"ismcts": 80}),
    "golf-strict-v1": Board("Strict", GOLF, _STRICT),
    "golf-queens-v1": Board("Queens on Kings", GOLF, _OTHER_RULES),
    "golf-wrap-v1": Board("Wrap", GOLF, _OTHER_RULES),
    "kargo-2p-v1": Board("Two players", KARGO[:2], {"ismcts": 1000}),
    "kargo-3p-v1": Board("Three players", KARGO[:2], {"ismcts": 400}),
    "kargo-4p-v1": Board("Four players", KARGO[:2], {"ismcts": 250}),
    "kargo-own-ball-v1": Board("Partners with a ball each", KARGO[:2], {"ismcts": 250}),
    "kargo-alternate-v1": Board("Partners with one ball", KARGO[:2], {"ismcts": 400}),
}
CROSS_PLAY = ("kargo-own-ball-v2", "kargo-alternate-v2")
PARTNERS = ("ppo", "heuristic", "greedy")
CROSS_PLAY_DEALS = 2000
ROUND_ROBIN = "kargo-2p-v1"
RATED = ("random", "greedy", "heuristic", "ppo")

TEXT = """\
# Leaderboard

Every shipped agent, on each [suite](benchmarking.md#suites) whose format it fits. Intervals are
95%, and [the reference](benchmark-reference.md#columns) explains each column.

Slow agents play only a suite's first episodes, so their intervals are wider. Rows whose intervals
overlap may be in the wrong order.

## Golf: the gap to the optimum

The gap is how many more cards an agent leaves than the best possible play would, with the stock
hidden. Lower is better. The suite has 1,800 deals, each under 10 orders of its stock.
`clairvoyant` sees the stock, so it is a bound and not a player.

{solved}
{given}
## Kargo-v1

Each agent plays one random hole against `heuristic`, from every side of each deal. Higher is
better. `unfinished` is the share of holes in which no ball was holed, and `strokes` counts those of
the agent's side.

{kargo}
## Kargo-v1: cross-play

A team's reward a hole against two `heuristic`s, with the row's agent beside the column's, on the
suite's first {cross_play_deals:,} deals. A team that relied on a private code would do well on the
diagonal and badly off it.

{cross_play}
## Golf on random deals

These suites have no exact optima, so rows are ranked by the paired difference from `longest_run`.
`above bound` is the difference from `clairvoyant`. `optimal` plays under strict rules only, for
time.

{golf}
## Kargo-v0

Under these rules a player may always draw.

{free_kargo}
### A round robin of two players

`{round_robin}`: each pair plays the suite's deals from both sides. Ratings are on the Elo scale.

{ratings}
The row's reward a hole against the column's agent:

{pairs}
## How this page is made

```sh
python scripts/leaderboard.py                # play the missing rows, and write this page
python scripts/leaderboard.py --again ppo    # play an agent's rows again
```

Rows are kept in `docs/leaderboard.json`; delete it to play them all, in under an hour on one core.
`a move` is CPU time on a shared machine: an AMD EPYC (Zen 4) for `golf-solved-v1` and `Kargo-v1`,
and for most other rows an Intel Xeon (Skylake). Compare it only within a table, and only roughly.
"""


def cells(report: Any, agent: str) -> Row:
    """The agent's cells in all of a report's tables."""
    if report.faults:
        raise SystemExit(f"{report.faults[0]}\nThe row is not kept.")
    rows = (
        zip(t.header, row, strict=True)
        for t in tables_of(report)
        for row in t.rows
        if row[0].removesuffix(" (bound)") == agent
    )
    return {heading: cell for row in rows for heading, cell in row}


def missing_rows(kept: dict[str, dict[str, Row]], suite: str, **how: Any) -> Iterator[str]:
    """Play each row that the suite's tables lack, and yield its name once it is in `kept`."""
    board, whole = BOARDS[suite], open_setting(suite, {}, None, None)
    cards = shipped_cards(whole.game.name).values()
    fitting = {card.name for card in cards if not card.misfits(whole.game)}
    rows = kept.setdefault(suite, {})
    for agent in sorted(fitting - rows.keys(), key=lambda name: (name in board.slow, name)):
        if episodes := board.slow.get(agent, whole.episodes):
            paired: Any = {"baseline": "longest_run"} if board.columns == GOLF else {}
            report = golf_envs.evaluate(agent, suite, episodes=episodes, **paired, **how)
            found = cells(report, agent) | {"episodes": f"{episodes:,}"}
            shown = ("agent", *board.columns, "episodes", "a move")
            rows[agent] = {heading: found.get(heading, "") for heading in shown}
            yield agent
    for agent in [name for name in PARTNERS if name in fitting and suite in CROSS_PLAY]:
        row = kept.setdefault(f"{suite} cross-play", {}).setdefault(agent, {"agent": agent})
        for partner in [name for name in PARTNERS if name in fitting - row.keys()]:
            # Both take every seat, so the table is symmetrical.
            row[partner] = (
                kept[f"{suite} cross-play"].get(partner, {}).get(agent)
                or cells(
                    golf_envs.evaluate(
                        agent, suite, partner=partner, episodes=CROSS_PLAY_DEALS, **how
                    ),
                    agent,
                )["reward a hole"]
            )
            yield f"{agent} beside {partner}"
    if suite == ROUND_ROBIN and kept.get("ratings", {}).keys() != set(RATED):
        ratings, pairs = tables_of(golf_envs.tournament(list(RATED), suite, **how))[:2]
        order = [row[0] for row in ratings.rows]
        kept["ratings"] = {
            row[0]: dict(zip(ratings.header, row, strict=True)) for row in ratings.rows
        }
        kept["pairs"] = {
            agent: {"agent": agent, **dict(zip(order, row[1:], strict=True))}
            for agent, row in zip(order, pairs.rows, strict=True)
        }
        yield "the round robin"


def table(rows: list[Row]) -> str:
    header = list(rows[0]) if rows else ["agent"]
    lines = [header, ["---", *["---:"] * (len(header) - 1)]]
    lines += [[row.get(heading, "") for heading in header] for row in rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def page_of(kept: dict[str, dict[str, Row]]) -> str:
    def ranked(suite: str) -> str:
        first = BOARDS[suite].columns[0]
        sign = 1 if first in LOWER_IS_BETTER else -1
        rows = kept.get(suite, {}).values()
        return table(sorted(rows, key=lambda row: sign * float(row[first].split(" ")[0] or 0)))

    def section(suite: str, body: str) -> str:
        return f"### {BOARDS[suite].heading}: `{suite}`\n\n{body}"

    def sections(columns: tuple[str, ...]) -> str:
        suites = [suite for suite, board in BOARDS.items() if board.columns == columns]
        return "\n".join(section(suite, ranked(suite)) for suite in suites)

    def cross_play(suite: str) -> str:
        rows = kept.get(f"{suite} cross-play", {})
        names = [name for name in PARTNERS if name in rows]
        body = [{key: rows[name].get(key, "") for key in ("agent", *names)} for name in names]
        return f"{BOARDS[suite].heading}:\n\n{table(body)}"

    helped = [card for card in shipped_cards("golf").values() if card.given]
    return TEXT.format(
        solved=sections(GAP),
        given="".join(f"- `{card.name}` was given {card.given}.\n" for card in helped),
        kargo=sections(KARGO),
        cross_play_deals=CROSS_PLAY_DEALS,
        cross_play="\n".join(map(cross_play, CROSS_PLAY)),
        golf=sections(GOLF),
        free_kargo=sections(KARGO[:2]),
        round_robin=ROUND_ROBIN,
        ratings=table(list(kept.get("ratings", {}).values())),
        pairs=table(list(kept.get("pairs", {}).values())),
    )


def main(
    suites: Annotated[list[str] | None, typer.Argument(help="Play only these.")] = None,
    again: Annotated[list[str] | None, typer.Option(help="Drop this agent's rows first.")] = None,
    page: Path = PAGE,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    if unknown := set(suites or ()) - BOARDS.keys():
        raise typer.BadParameter(f"{', '.join(unknown)}; choose from {', '.join(BOARDS)}")
    store = page.with_suffix(".json")
    kept = json.loads(store.read_text(encoding="utf-8"))["tables"] if store.exists() else {}

    def save() -> None:
        text = json.dumps({"format": 1, "tables": kept}, indent=1, ensure_ascii=False)
        write_file(store, text + "\n")
        write_file(page, page_of(kept))

    for suite in suites or BOARDS:
        for name in (suite, f"{suite} cross-play", *["ratings"] * (suite == ROUND_ROBIN)):
            for agent in again or ():
                kept.get(name, {}).pop(agent, None)
                for row in kept.get(name, {}).values():
                    row.pop(agent, None)
    for suite in suites or BOARDS:
        with progress_bar(suite) as update:
            for row_name in missing_rows(kept, suite, jobs=jobs, cluster=cluster, progress=update):
                save()
                print(f"{suite}: {row_name}", flush=True)
    save()


if __name__ == "__main__":
    typer.run(main)
