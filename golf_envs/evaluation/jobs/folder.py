"""The output folder: finished parts while work goes on, and the reports once it is done."""

import csv
import io
import os
from contextlib import suppress
from itertools import chain, repeat
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from golf_envs.core.files import replacing, write_file
from golf_envs.evaluation.matches.playing import RESULT
from golf_envs.evaluation.reports.page import html_page
from golf_envs.evaluation.reports.tables import printable
from golf_envs.evaluation.reports.text import latex, markdown
from golf_envs.evaluation.results import Report

PARTS = ".finished-parts"
CSV_COLUMNS = ("agent", "against", "episode", "seat", *(RESULT.names or ()), "format")
CSV_FORMAT = 1


class Folder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.parts = self.path / PARTS
        self._episodes = self.parts / "episodes.csv"
        self.path.mkdir(parents=True, exist_ok=True)
        self.parts.mkdir(exist_ok=True)
        self._lock = FileLock(self.parts / "lock", blocking=False)
        try:
            self._lock.acquire()
        except Timeout:
            raise ValueError(
                f"{self.path}: another run is writing here; wait for it, or choose another folder"
            ) from None
        write_file(self._episodes, ",".join(CSV_COLUMNS) + "\n")

    def add_episodes(
        self, agent: str, against: str, first: int, first_seat: int, results: np.ndarray
    ) -> None:
        """`results` has a row for each deal from `first` on, and a column for each seat taken."""
        episodes, seats = np.indices(results.shape).reshape(2, -1)
        games = results.ravel()
        numbers = [episodes + first, seats + first_seat, games["value"], games["score"]]
        numbers += [games["won"].view(np.int8), games["forfeit"].view(np.int8)]
        columns = [repeat(_inert(agent)), repeat(_inert(against)), *(n.tolist() for n in numbers)]
        text = io.StringIO()
        # Names are always quoted, so that a semicolon in one cannot start a new cell.
        csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerows(
            zip(*columns, repeat(CSV_FORMAT), strict=False)
        )
        try:
            with self._episodes.open("a", encoding="utf-8", newline="") as file:
                file.write(text.getvalue())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.path / "episodes.csv")) from None

    def finish(self, report: Report) -> None:
        write_reports(report, self.path)
        if report.notes:
            self._add_notes(" ".join(report.notes))
        self._episodes.replace(self.path / "episodes.csv")
        with suppress(OSError):  # Windows keeps a lock's file until it is released.
            for path in sorted(self.parts.iterdir(), key=lambda path: path.name == "lock"):
                path.unlink()
        self.release()
        with suppress(OSError):  # Another run may have begun.
            self.parts.rmdir()

    def _add_notes(self, notes: str) -> None:
        """As a last column, filled in the first row."""
        quoted = _inert(notes).replace('"', '""')
        cells = chain([b"notes", f'"{quoted}"'.encode()], repeat(b""))
        with (
            replacing(self._episodes) as scratch,
            self._episodes.open("rb") as rows,
            scratch.open("wb") as file,
        ):
            file.writelines(b"%b,%b\n" % (row[:-1], next(cells)) for row in rows)

    def release(self) -> None:
        """Let another run in. The system does so too, if this process dies."""
        self._lock.release()


def write_reports(report: Report, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_file(folder / "results.json", report.model_dump_json(indent=1) + "\n")
    write_file(folder / "tables.md", markdown(report))
    write_file(folder / "tables.tex", latex(report))
    write_file(folder / "report.html", html_page(report))


def _inert(text: str) -> str:
    """Text that a spreadsheet will not take for a formula, nor a terminal for a command."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
