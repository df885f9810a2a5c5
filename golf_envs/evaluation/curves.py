"""Learning curves: reading training logs, and combining a method's seeds."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter, ValidationError

from golf_envs.core.checks import shown
from golf_envs.core.files import read_text
from golf_envs.evaluation.results import MAX_RESULTS_BYTES, Figure
from golf_envs.evaluation.statistics import Tally

LOG = "progress.csv"
VALIDATION = "eval/mean"
BANDS = {"ci95": "95% interval over seeds", "range": "range over seeds"}

# What Stable-Baselines3's own logger calls our columns.
_SB3_NAMES = {"steps": "time/total_timesteps", VALIDATION: "eval/mean_reward"}
_POINT = TypeAdapter(tuple[Figure, Figure])
_MOST_POINTS = 1000


def read_log(path: Path, x: str = "steps", y: str = VALIDATION) -> list[tuple[float, float]]:
    """The rows of a CSV file that have both columns. Most rows of a log have no evaluation."""
    lines = read_text(path, MAX_RESULTS_BYTES).split("\n")
    # A run that is still going, or was killed, may end in half a line.
    rows = csv.DictReader(lines[:-1] if path.name == LOG else lines, skipinitialspace=True)
    points = []
    try:
        rows.fieldnames = columns = [name.strip().lower() for name in rows.fieldnames or ()]
        wanted = (x.strip().lower(), y.strip().lower())
        names = [name if name in columns else _SB3_NAMES.get(name, name) for name in wanted]
        for row in rows:
            cells = [(row.get(name) or "").strip() for name in names]
            if all(cell.lower() not in ("", "nan") for cell in cells):
                points.append(_POINT.validate_python(cells))
    except csv.Error as error:
        raise ValueError(f"{path}, line {rows.line_num}: is not CSV: {error}") from None
    except ValidationError as error:
        cell = shown(error.errors()[0]["input"])
        raise ValueError(
            f"{path}, line {rows.line_num}: {cell} is not a plain number, like 1000 or 8.5"
        ) from None
    return points


class Band(NamedTuple):
    x: np.ndarray
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray


def over_seeds(runs: Sequence[np.ndarray], band: str) -> Band:
    """The mean and band of runs, each with rows of x and y, over the stretch that all reach."""
    # Imitation's rows are all at step 0, and the last is where the next stage starts.
    curves = [np.array(sorted(dict(run.tolist()).items())).T for run in runs]
    first, last = max(x[0] for x, _ in curves), min(x[-1] for x, _ in curves)
    if first > last:
        raise ValueError("its runs have no stretch in common, so they cannot be one method's seeds")
    grid = np.unique(np.concatenate([x for x, _ in curves]).clip(first, last))
    if len(grid) > _MOST_POINTS:
        grid = np.linspace(first, last, _MOST_POINTS)
    values = np.array([np.interp(grid, *curve) for curve in curves])
    mean = values.mean(axis=0)
    if band == "range" or len(runs) == 1:
        return Band(grid, mean, values.min(axis=0), values.max(axis=0))
    margins = np.array([Tally().add(seeds).margin() for seeds in values.T])
    return Band(grid, mean, mean - margins, mean + margins)
