"""A game as an animated GIF."""

import os
from collections.abc import Callable, Iterator

import numpy as np

from golf_envs.core.checks import require_extra, shown, whole_number
from golf_envs.core.files import replacing
from golf_envs.recording.history import History
from golf_envs.render.frames import picture

MAX_FRAMES = 2_000
"""Pillow holds every frame until it writes, at up to a megabyte each."""

_PALETTE_SAMPLES = 8
_PAUSE_MILLISECONDS = 2_000


def write_gif(
    history: History,
    path: str | os.PathLike[str],
    *,
    seat: int = 0,
    reveal: bool = False,
    fps: float = 2,
    progress: Callable[[float, float], None] = lambda done, total: None,
) -> None:
    """Draw every position as the seat sees it, with a pause at the end of each hole.

    Args:
        history: The game, finished or not.
        path: The file to write.
        seat: Whose view to draw.
        reveal: Whether to show the hidden cards.
        fps: Moves a second, from 0.1 to 50.
        progress: Called with the frames done and their total.

    Raises:
        ImportError: The `[render]` extra is not installed.
        ValueError: `seat` or `fps` is out of range, or the game needs over 2,000 frames.

    Example:
        >>> from golf_envs.recording import History, write_gif
        >>> write_gif(History("golf", seed=0), "game.gif")
    """
    require_extra("render")
    from PIL import Image

    seat = whole_number("seat", seat, 0, history.game.players - 1)
    if not 0.1 <= fps <= 50:
        raise ValueError(f"fps must be from 0.1 to 50, not {shown(fps)}")
    states = list(_positions(history))
    if len(states) > MAX_FRAMES:
        raise ValueError(
            f"this game needs {len(states):,} frames, and the limit is {MAX_FRAMES:,}; "
            "record fewer holes or players"
        )
    # One palette for all the frames lets the file store only what changes between them.
    picks = np.unique(np.linspace(0, len(states) - 1, _PALETTE_SAMPLES).astype(int))
    sample = np.vstack([picture(history.game, states[pick], seat, reveal) for pick in picks])
    palette = Image.fromarray(sample[::2, ::2]).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)

    def frames() -> Iterator[Image.Image]:
        for done, state in enumerate(states, 1):
            frame = Image.fromarray(picture(history.game, state, seat, reveal))
            yield frame.quantize(palette=palette, dither=Image.Dither.NONE)
            progress(done, len(states))

    durations = [round(1000 / fps) + _PAUSE_MILLISECONDS * int(state["over"]) for state in states]
    rest = frames()
    with replacing(path) as scratch:
        next(rest).save(
            scratch, "GIF", save_all=True, append_images=rest, duration=durations, loop=0
        )


def _positions(history: History) -> Iterator[np.void]:
    yield history.first[0]
    for move in history.moves:
        ending = move.finished_hole
        if ending is not None and ending is not move.after:
            yield ending[0]
        yield move.after[0]
