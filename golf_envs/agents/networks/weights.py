"""Safetensors files, each with a JSON header that says what it holds. Reading one runs no code."""

import json
import os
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


def write_tensors(
    path: str | os.PathLike[str], header: BaseModel, tensors: Mapping[str, np.ndarray]
) -> None:
    write_file(path, save(dict(tensors), {"golf_envs": header.model_dump_json()}))


def read_tensors(
    path: str | os.PathLike[str], model: type[SchemaT]
) -> tuple[SchemaT, dict[str, np.ndarray]]:
    if not Path(path).is_file():
        raise ValueError(f"{path}: there is no such file")
    if Path(path).stat().st_size > MAX_BYTES:
        raise ValueError(f"{path}: is larger than the limit of {MAX_BYTES:,} bytes")
    try:
        with safe_open(os.fspath(path), "numpy") as file:
            header = json.loads((file.metadata() or {})["golf_envs"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, KeyError, ValueError, TypeError, RecursionError):
        raise ValueError(
            f"{path}: is cut short, damaged or not a golf-envs safetensors file; restore a copy"
        ) from None
    return validate(model, header, path), tensors
