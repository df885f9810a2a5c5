"""Play every shipped agent on every suite, and write docs/leaderboard.md.

python scripts/leaderboard.py                              # half an hour on one core
python scripts/leaderboard.py --share 0.02 --page try.md   # a fiftieth of the deals
"""

import platform
from math import ceil
from pathlib import Path
from typing import Annotated, Any

import typer
from llvmlite.binding import get_host_cpu_name

from golf_envs import __version__
from golf_envs.agents.cards import shipped_cards
from golf_envs.cli.options import Cluster, Jobs
from golf_envs.cli.terminal import progress_bar
from golf_envs.core.files import write_file
from golf_envs.evaluation.api import tournament
from golf_envs.evaluation.benchmark import run_benchmark
from golf_envs.evaluation.jobs.work import Work
from golf_envs.evaluation.matches.playing import BATCH_SIZE
from golf_envs.evaluation.reports.tables import tables_of
from golf_envs.evaluation.reports.text import markdown_table
from golf_envs.evaluation.results import Report
from golf_envs.evaluation.settings import open_setting

PAGE = Path(__file__).parents[1] / "docs" / "leaderboard.md"

# For each suite, its heading and the deals that the slow agents play. 0 leaves one out.
SUITES = {
    "golf-strict-v1": ("Golf, strict", {"planner": 500, "planner_win": 500, "optimal": 40}),
    "golf-queens-v1": ("Golf, Queens on Kings", {"planner": 150, "planner_win": 150, "optimal": 0}),
    "golf-wrap-v1": ("Golf, wrap", {"planner": 150, "planner_win": 150, "optimal": 0}),
    "kargo-2p-v1": ("Kargo, two players", {"ismcts": 1000}),
    "kargo-3p-v1": ("Kargo, three players", {"ismcts": 400}),
    "kargo-4p-v1": ("Kargo, four players", {"ismcts": 250}),
    "kargo-own-ball-v1": ("Kargo, partners with a ball each", {"ismcts": 250}),
    "kargo-alternate-v1": ("Kargo, partners with one ball", {"ismcts": 400}),
}
ROUND_ROBIN = "kargo-2p-v1"

INTRODUCTION = """\
# Leaderboard

Every shipped agent, on each [suite](benchmarking.md#suites) whose format it fits. One command makes
this page, in about half an hour on one core:

```sh
{command}
```

Slow agents play only a suite's first deals, as the `deals` column says, so their means carry those
deals' luck. Rows are therefore ranked by the paired difference from the baseline, and rows whose
intervals overlap may be in the wrong order. `optimal` plays under strict rules only, for time.
[Benchmarking](benchmarking.md#method) explains each column.

Made with golf-envs {version}. Times are from {machine}, Python {python}.
"""


def benchmark(suite: str, slow: dict[str, int], share: float, *how: Any) -> Report:
    whole = open_setting(suite, {}, None, None)
    setting = open_setting(suite, {}, None, ceil(share * whole.episodes))
    cards = shipped_cards(whole.game.name).values()
    agents = sorted({c.name for c in cards if not c.misfits(whole.game) and slow.get(c.name) != 0})
    fewer = {agent: ceil(share * deals) for agent, deals in slow.items()}
    report = run_benchmark(Work(setting, *how), agents, fewer=fewer)
    sign = 1 if report.metric == "score" else -1
    report.results.sort(
        key=lambda row: (not row.is_bound, sign * row.difference.mean if row.difference else 0.0)
    )
    return report


def section(heading: str, report: Report) -> str:
    if report.faults:
        raise SystemExit(f"{report.faults[0]}\nThe page is not written.")
    return "\n".join([f"## {heading}\n", *map(markdown_table, tables_of(report))])


def main(
    share: Annotated[float, typer.Option(min=1e-6, max=1, help="Of each agent's deals.")] = 1.0,
    page: Path = PAGE,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    sections = [
        INTRODUCTION.format(
            command="python scripts/leaderboard.py" + f" --share {share:g}" * (share < 1),
            version=__version__,
            machine=f"{platform.machine()} ({get_host_cpu_name()})",
            python=platform.python_version(),
        )
    ]
    for suite, (heading, slow) in SUITES.items():
        with progress_bar(heading) as update:
            report = benchmark(suite, slow, share, jobs, cluster, BATCH_SIZE, None, update)
        sections.append(section(heading, report))
    deals = ceil(share * open_setting(ROUND_ROBIN, {}, None, None).episodes)
    report = tournament(None, ROUND_ROBIN, episodes=deals, jobs=jobs, cluster=cluster)
    sections.append(section("Kargo, two players: a round robin of the quick agents", report))
    write_file(page, "\n".join(sections))


if __name__ == "__main__":
    typer.run(main)
