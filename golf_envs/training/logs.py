"""A run's metrics, in CSV and for TensorBoard."""

import csv
import io
import time
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from golf_envs.core.files import write_file
from golf_envs.evaluation.curves import read_rows

Row = dict[str, str]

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
    """Both files hold the same values. The table gains a column for each metric that it meets."""

    def __init__(self, folder: Path, rows: int) -> None:
        """Keeps the first `rows` rows: any later ones are of work that a kill undid."""
        self._table, self._columns = folder / "progress.csv", list(COLUMNS)
        kept = self._rewrite(rows)
        self._board = folder / "tensorboard" / f"events.out.tfevents.{time.time():.6f}"
        self._board.parent.mkdir(exist_ok=True)
        earlier = list(self._board.parent.glob("events.out.tfevents.*." + "[0-9]" * 6))
        # A TensorBoard that is running forgets all that it had, and then reads the rows kept.
        restart = Event(step=0, session_log=SessionLog(status=SessionLog.START))
        self._add_events([Event(file_version="brain.Event:2"), restart, *map(_event, kept)])
        for path in earlier:
            path.unlink()

    def write(self, metrics: Mapping[str, float]) -> None:
        if not metrics.keys() <= set(self._columns):
            self._columns += [name for name in metrics if name not in self._columns]
            self._rewrite(None)
        row = {name: f"{value:.6g}" for name, value in metrics.items()}
        row["steps"] = str(metrics["steps"])
        _append(self._table, self._lines([row]))
        self._add_events([_event(row)])

    def _rewrite(self, rows: int | None) -> list[Row]:
        table = read_rows(self._table) if self._table.exists() else {}
        kept = list(islice(table.values(), rows))
        for line, row in zip(table, kept, strict=False):
            try:
                _event(row)
            except (KeyError, ValueError):
                raise ValueError(
                    f"{self._table}, line {line}: is not as training wrote it; restore the file, "
                    "or move it away to begin a new log"
                ) from None
        self._columns += [name for name in (kept[0] if kept else ()) if name not in self._columns]
        write_file(self._table, self._lines([{name: name for name in self._columns}, *kept]))
        return kept

    def _lines(self, rows: list[Row]) -> bytes:
        lines = io.StringIO()
        csv.DictWriter(lines, self._columns, lineterminator="\n").writerows(rows)
        return lines.getvalue().encode()

    def _add_events(self, events: Iterable[Event]) -> None:
        """Not through `SummaryWriter`, whose thread answers a full disk with a traceback."""
        records = io.BytesIO()
        for event in events:
            event.wall_time = time.time()
            RecordWriter(records).write(event.SerializeToString())
        _append(self._board, records.getvalue())


def _event(row: Row) -> Event:
    """Imitation takes no steps, so all of its rows' values go by epoch, under `imitation/`."""
    clock = "imitation/epoch" if row.get("imitation/epoch") else "steps"
    values = [
        Summary.Value(
            tag=name if clock == "steps" else f"imitation/{name.removeprefix('imitation/')}",
            simple_value=float(value),
        )
        for name, value in row.items()
        if value and name not in (clock, "steps")
    ]
    return Event(step=int(row[clock]), summary=Summary(value=values))


def _append(path: Path, content: bytes) -> None:
    try:
        with path.open("ab") as file:
            file.write(content)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
