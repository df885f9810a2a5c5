"""Reading users' text files, writing ours safely, and finding the ones that we ship."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

MAX_TEXT_BYTES = 100_000

_PACKAGE = Path(__file__).parents[1]
_REFUSAL = ContextVar("refusal", default="")


def shipped(folder: str) -> Path:
    """`agents`, `configs` or `references`: beside the package in a clone, inside it in a wheel."""
    inside = _PACKAGE / "shipped"
    return (inside if inside.is_dir() else _PACKAGE.parent) / folder


def quoted(path: str | os.PathLike[str]) -> str:
    """A path in a command that the user is to paste. cmd.exe knows only double quotes."""
    return f'"{path}"' if sys.platform == "win32" else shlex.quote(os.fspath(path))


@contextmanager
def no_files(reason: str) -> Iterator[None]:
    """Within it, `read_text` refuses any file but the package's own."""
    token = _REFUSAL.set(reason)
    try:
        yield
    finally:
        _REFUSAL.reset(token)


def read_text(path: str | os.PathLike[str], limit: int = MAX_TEXT_BYTES) -> str:
    """A UTF-8 file's text, less any byte-order mark, with its line ends made plain."""
    if _REFUSAL.get() and not Path(path).resolve().is_relative_to(_PACKAGE.resolve()):
        raise ValueError(f"{path}: {_REFUSAL.get()}")
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise ValueError(f"{path}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ValueError(f"{path}: is not UTF-8 text; save it as UTF-8") from None
    if len(text) > limit:
        raise ValueError(f"{path}: is longer than the limit of {limit:,} characters")
    return text


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A scratch path that replaces `path` only once it is wholly written."""
    target = Path(os.path.realpath(path))  # A link stays a link.
    if Path(path).is_char_device() or Path(path).is_fifo():  # These must be written in place.
        yield Path(path)
        return
    scratch = target.parent / f".{os.getpid()}.{target.name}"
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def append_file(path: Path, text: str) -> None:
    try:
        with path.open("ab") as file:
            file.write(text.encode())
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def write_file(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Write a file atomically: a failure leaves what was there before."""
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)
