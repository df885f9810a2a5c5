"""Where a benchmark resumes: each finished part is saved, and a saved part is not played again."""

import io
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from pydantic import TypeAdapter

from golf_envs.core.files import write_file
from golf_envs.evaluation.jobs.tasks import Part
from golf_envs.evaluation.matches.faults import Fault
from golf_envs.evaluation.matches.playing import Played

_FAULTS = TypeAdapter(list[Fault])


def resume(
    parts: Callable[[], Iterator[Part]],
    play: Callable[[Iterable[Part]], Generator[Played]],
    folder: Path | None,
) -> Generator[tuple[Part, Played, bool]]:
    """Each part in order, with its games, and whether they were found in the folder."""
    saved = {path.stem for path in folder.glob("*.npz") if _load(path)} if folder else set()
    with closing(play(part for part in parts() if part.name not in saved)) as fresh:
        for part in parts():
            found = _load(folder / f"{part.name}.npz") if folder and part.name in saved else None
            played = found or next(fresh)
            if folder and not found:
                _save(folder / f"{part.name}.npz", played)
            yield part, played, found is not None
        next(fresh, None)  # Lets the pool end in order, and keep its processes.


def _save(path: Path, played: Played) -> None:
    archive = io.BytesIO()
    np.savez(archive, **vars(played) | dict[str, Any](faults=_FAULTS.dump_json(played.faults)))
    write_file(path, archive.getvalue())


def _load(path: Path) -> Played | None:
    """None if it is damaged, since it can be played again."""
    try:
        arrays = dict(np.load(io.BytesIO(path.read_bytes()), allow_pickle=False))
        return Played(faults=_FAULTS.validate_json(arrays.pop("faults").item()), **arrays)
    except (BadZipFile, EOFError, KeyError, ValueError):
        return None
