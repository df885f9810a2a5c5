"""Safetensors files, each with a JSON header that says what it holds. Reading one runs no code."""

import json
import os
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from golf_envs.core.files import write_file
from golf_envs.core.schemas import FormatVersion, Schema, SchemaT, WholeNumber, validate

MAX_BYTES = 2**31

Hidden = Annotated[
    list[Annotated[WholeNumber, Field(ge=1, le=4096)]], Field(min_length=1, max_length=8)
]


class WeightsHeader(Schema):
    format: FormatVersion = 1
    network: str
    """A built-in network's name, or the custom policy class that the run was given."""
    hidden: Hidden
    options: dict[str, Any] = {}
    steps: int = 0
    gives_logits: bool = True
    """False for DQN, whose network gives action values."""


def write_tensors(
    path: str | os.PathLike[str], header: BaseModel, tensors: Mapping[str, np.ndarray]
) -> None:
    # The library writes an array's memory as it lies, whatever its strides.
    ordered = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
    described = header.model_dump(mode="json") | {"crc32": _checksum(ordered)}
    write_file(path, save(ordered, {"golf_envs": json.dumps(described)}))


def _checksum(tensors: Mapping[str, np.ndarray]) -> str:
    total = 0
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].reshape(-1).view(np.uint8).data, total)
    return f"{total:08x}"


def read_tensors(
    path: str | os.PathLike[str], model: type[SchemaT]
) -> tuple[SchemaT, dict[str, np.ndarray]]:
    if not Path(path).is_file():
        raise ValueError(f"{path}: there is no such file")
    if Path(path).stat().st_size > MAX_BYTES:
        raise ValueError(f"{path}: is larger than the limit of {MAX_BYTES:,} bytes")
    try:
        with safe_open(os.fspath(path), "numpy") as file:
            header = dict(json.loads((file.metadata() or {})["golf_envs"]))
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if "crc32" in header and header.pop("crc32") != _checksum(tensors):
            raise ValueError("the checksum differs")
    except (SafetensorError, KeyError, ValueError, TypeError, RecursionError):
        raise ValueError(
            f"{path}: is cut short, damaged or not a golf-envs safetensors file; restore a copy"
        ) from None
    return validate(model, header, path), tensors
