"""Draw the validation results of runs: python scripts/learning_curves.py runs/*"""

import csv
from pathlib import Path

import typer
from matplotlib.figure import Figure

from golf_envs.core.schemas import read_yaml
from golf_envs.training.config import Config
from golf_envs.training.run_folder import CONFIG

PANELS = {
    "golf": ("Golf, strict", "cards left (lower is better)"),
    "kargo": ("Kargo, against heuristic", "mean reward a hole"),
}


def main(runs: list[Path], out: Path = Path("docs/images/curves.png")) -> None:
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    panels = dict(zip(PANELS, figure.subplots(1, 2), strict=True))
    for run in runs:
        with (run / "progress.csv").open() as table:
            rows = [row for row in csv.DictReader(table) if row["eval/mean"]]
        # Imitation's rows are all at step 0, and the last of them is where PPO starts.
        means = {int(row["steps"]) / 1e6: float(row["eval/mean"]) for row in rows}
        panel = panels[read_yaml(Config, run / CONFIG).game]
        panel.plot(list(means), list(means.values()), marker=".", label=run.name)
    for game, panel in panels.items():
        panel.set(title=PANELS[game][0], ylabel=PANELS[game][1], xlabel="million PPO steps")
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(alpha=0.3)
        panel.legend(frameon=False)
    figure.savefig(out, dpi=100)


if __name__ == "__main__":
    typer.run(main)
