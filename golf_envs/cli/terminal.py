"""Figures go to standard output, and progress to standard error. Users' text stays text."""

import ctypes
import errno
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console

# Control codes but for tabs and line ends, and the marks that reorder text.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def _escaped(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


class _Escaping:
    """A text stream that spells out control codes."""

    def __init__(self, stream: Any) -> None:
        self.rich_proxied_file = stream  # Rich sends its own styles and cursor moves here.

    def write(self, text: str) -> int:
        start = int(text.startswith("\r"))  # The bars of users' libraries redraw their line so.
        self.rich_proxied_file.write(text[:start] + _escaped(text[start:]))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.rich_proxied_file, name)


@contextmanager
def escaping_output() -> Iterator[None]:
    """Within it, nothing that is printed or logged can steer the terminal."""
    output: Any = _Escaping(sys.stdout)
    errors: Any = _Escaping(sys.stderr)
    with redirect_stdout(output), redirect_stderr(errors):
        yield


def console(stderr: bool = False) -> "Console":
    """A console that prints text as text, since users' names may look like markup or codes."""
    from rich.console import Console

    class TextConsole(Console):
        def render(self, *arguments: Any, **options: Any) -> Iterable[Any]:
            for segment in super().render(*arguments, **options):
                yield segment if segment.control else segment._replace(text=_escaped(segment.text))

        def on_broken_pipe(self) -> None:  # Rich would call `sys.exit`.
            self.quiet = True
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE))

    stream: Any = sys.stderr if stderr else sys.stdout
    while hasattr(stream, "rich_proxied_file"):
        stream = stream.rich_proxied_file
    return TextConsole(file=stream, markup=False, emoji=False, highlight=False)


def print_json(values: Any) -> None:
    print(json.dumps(values, indent=2, allow_nan=False), flush=True)


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """What users' code prints must not land among the figures, even from C or another process."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        if os.name == "posix":
            ctypes.CDLL(None).fflush(None)
        os.dup2(kept, 1)
        os.close(kept)


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float, float], None]]:
    """Yields `update(done, total)`. The bar shows only in a terminal, and leaves no trace."""
    from rich import progress

    errors = console(stderr=True)
    if not errors.is_terminal:
        yield lambda done, total: None
        return
    with (
        progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            console=errors,
            transient=True,
            redirect_stdout=False,
        ) as bar,
        escaping_output(),
    ):  # The bar takes over standard error, and would obey its codes.
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
