"""A run's metrics, in CSV and for TensorBoard."""

import csv
import io
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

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
        self._board = folder / "tensorboard" / f"events.out.tfevents.{time.time():.6f}"
        self._board.parent.mkdir(exist_ok=True)
        restart = Event(step=steps + 1, session_log=SessionLog(status=SessionLog.START))
        self._add_events([Event(file_version="brain.Event:2"), restart])

    def write(self, metrics: Mapping[str, float]) -> None:
        known = {name: metrics[name] for name in COLUMNS if name in metrics}
        shown = {name: f"{value:.6g}" for name, value in known.items()} | {"steps": known["steps"]}
        line = io.StringIO()
        csv.DictWriter(line, COLUMNS, lineterminator="\n").writerow(shown)
        _append(self._table, line.getvalue().encode())
        events = []
        for name, value in known.items():
            clock = "imitation/epoch" if name.startswith("imitation/") else "steps"
            if "/" in name and name != clock:
                summary = Summary(value=[Summary.Value(tag=name, simple_value=value)])
                events.append(Event(step=int(known[clock]), summary=summary))
        self._add_events(events)

    def _add_events(self, events: Iterable[Event]) -> None:
        """Not through `SummaryWriter`, whose thread answers a full disk with a traceback."""
        records = io.BytesIO()
        for event in events:
            event.wall_time = time.time()
            RecordWriter(records).write(event.SerializeToString())
        _append(self._board, records.getvalue())


def _append(path: Path, content: bytes) -> None:
    try:
        with path.open("ab") as file:
            file.write(content)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
