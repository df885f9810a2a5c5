"""A run's metrics, in CSV and for TensorBoard."""

import csv
import io
import sys
import time
import weakref
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from golf_envs.core.files import append_file, write_file
from golf_envs.evaluation.curves import LOG, read_rows

Row = dict[str, str]

UNDONE = "undone.csv"


class Logs:
    """Both files hold the same values. The table gains a column for each metric that it meets."""

    def __init__(self, folder: Path, columns: Sequence[str] = (), rows: int | None = None) -> None:
        """Keeps the first `rows` rows. Later ones, of work that a kill undid, are set aside."""
        self._table, self._columns = folder / LOG, list(columns)
        found = read_numbers(self._table) if self._table.exists() else []
        self.rows = found[:rows]
        if undone := found[len(self.rows) :]:
            earlier = read_numbers(folder / UNDONE) if (folder / UNDONE).exists() else []
            write_file(folder / UNDONE, _table([], earlier + undone))
        self._size = 0
        self._rewrite()
        stale = list(folder.glob("tensorboard/events.out.tfevents.*." + "[0-9]" * 6))
        # A TensorBoard that is running forgets all that it had, and then reads the rows kept.
        self._board = _summary_writer()(
            str(folder / "tensorboard"),
            purge_step=0,
            flush_secs=2,
            filename_suffix=f".{time.time_ns() // 1000 % 10**6:06}",
        )
        self.close = weakref.finalize(self, self._board.close)
        for row in self.rows:
            self._show(row)
        for path in stale:
            path.unlink()

    def write(self, metrics: Mapping[str, float]) -> None:
        if self._table.stat().st_size > self._size:
            raise ValueError(f"{self._table}: another run is writing to it; give each its folder")
        row = {name: f"{value:.6g}" for name, value in metrics.items()}
        row["steps"] = str(metrics["steps"])
        self.rows.append(row)
        if row.keys() <= set(self._columns):
            append_file(self._table, _table(self._columns, [row]).partition("\n")[2])
            self._size = self._table.stat().st_size
        else:
            self._rewrite()
        self._show(row)

    def _rewrite(self) -> None:
        self._columns = _columns_of(self._columns, self.rows)
        write_file(self._table, _table(self._columns, self.rows))
        self._size = self._table.stat().st_size

    def _show(self, row: Row) -> None:
        """Imitation takes no steps, so all of its rows' values go by epoch, under `imitation/`."""
        clock = "imitation/epoch" if row.get("imitation/epoch") else "steps"
        for name, value in row.items():
            if value and name not in (clock, "steps"):
                tag = name if clock == "steps" else f"imitation/{name.removeprefix('imitation/')}"
                self._board.add_scalar(tag, float(value), int(float(row[clock])))


def _summary_writer() -> Any:
    """Its module would import torch if it could, for its annotations alone."""
    torch = sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    try:
        from tensorboardX import SummaryWriter
    finally:
        if torch is None:
            del sys.modules["torch"]
    return SummaryWriter


def read_numbers(path: Path) -> list[Row]:
    """A log's rows, each with its steps and only numbers."""
    rows = read_rows(path, whole=True)
    for line, row in rows.items():
        try:
            list(map(float, (row["steps"], *filter(None, row.values()))))
        except (KeyError, ValueError):
            raise ValueError(
                f"{path}, line {line}: is not as training wrote it; restore the file, "
                "or move it away to begin a new log"
            ) from None
    return list(rows.values())


def _columns_of(first: Sequence[str], rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys([*first, *(name for row in rows for name in row)]))


def _table(columns: Sequence[str], rows: Sequence[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, _columns_of(columns, rows), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
