"""A run's metrics, in CSV and for TensorBoard."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from golf_envs.core.files import write_file

COLUMNS = (
    "steps",
    "seconds",
    "time/steps_per_second",
    "rollout/reward",
    "rollout/length",
    "rollout/score",
    "rollout/win_rate",
    "rollout/illegal_moves",
    "eval/mean",
    "eval/win_rate",
    "eval/illegal_moves",
    "train/learning_rate",
    "train/ent_coef",
    "train/entropy_loss",
    "train/policy_gradient_loss",
    "train/value_loss",
    "train/approx_kl",
    "train/clip_fraction",
    "train/explained_variance",
    "self_play/pool_size",
    "imitation/epoch",
    "imitation/loss",
    "imitation/agreement",
)


class Logs:
    def __init__(self, folder: Path, rows: int, steps: int) -> None:
        """Keeps the first `rows` rows: any later ones are of work that a kill undid."""
        self._table = folder / "progress.csv"
        kept = (
            self._table.read_bytes().splitlines(True)[1 : rows + 1] if self._table.exists() else []
        )
        write_file(self._table, ",".join(COLUMNS).encode() + b"\n" + b"".join(kept))
        self._board = SummaryWriter(str(folder / "tensorboard"), purge_step=steps + 1)

    def write(self, metrics: Mapping[str, float]) -> None:
        known = {name: metrics[name] for name in COLUMNS if name in metrics}
        shown = {name: f"{value:.6g}" for name, value in known.items()} | {"steps": known["steps"]}
        line = io.StringIO()
        csv.DictWriter(line, COLUMNS, lineterminator="\n").writerow(shown)
        with self._table.open("a") as table:
            table.write(line.getvalue())
        for name, value in known.items():
            clock = "imitation/epoch" if name.startswith("imitation/") else "steps"
            if "/" in name and name != clock:
                self._board.add_scalar(name, value, int(known[clock]))

    def close(self) -> None:
        self._board.close()
