"""YAML files, checked against pydantic models, with errors that give the file, line and key."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import NoneType
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError
from ruamel.yaml import YAML, events, nodes
from ruamel.yaml.error import MarkedYAMLError

from golf_envs.core.checks import printable, shown, suggest
from golf_envs.core.files import read_text, write_file

MAX_DEPTH = 20
MAX_VALUES = 20_000
"""With every alias expanded."""

_PLAIN_SPACES = str.maketrans("\xa0", " ")  # Text pasted from a web page has no-break spaces.


def _readable_format(version: int) -> int:
    if version != 1:
        raise ValueError(f"this release reads format 1, not {version}; upgrade golf-envs")
    return version


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("needs a number, not a flag")
    return value


FormatVersion = Annotated[int, AfterValidator(_readable_format)]
WholeNumber = Annotated[int, BeforeValidator(_not_a_flag)]
"""For lists and mappings, where a plain `int` would read `true` as 1."""


@contextmanager
def at_key(key: str) -> Iterator[None]:
    """In a validator of a mapping: blame this key, and so its line, for any `ValueError`."""
    try:
        yield
    except ValueError as error:
        context = {"key": key, "problem": str(error)}
        raise PydanticCustomError("bad_entry", "{problem}", context) from None


def _plain(key: Any) -> str:
    return str(key).strip().lower()


def lower_keys(mapping: Mapping[Any, Any]) -> dict[str, Any]:
    lowered: dict[str, Any] = {}
    for key, value in mapping.items():
        name = _plain(key)
        if name in lowered:
            raise ValueError(f"{name!r} is given twice, in different letter case; remove one")
        lowered[name] = value
    return lowered


class Schema(BaseModel):
    """A model whose keys and named choices ignore letter case, and which refuses unknown keys."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        values = lower_keys(given)
        for key, value in list(values.items()):
            if key not in cls.model_fields:
                context = {"key": key, "advice": suggest(key, cls.model_fields)}
                raise PydanticCustomError("unknown_key", "unknown key; {advice}", context)
            kind = cls.model_fields[key].annotation
            takes_none = kind is Any or NoneType in get_args(kind)
            if value is None and not takes_none and not cls.model_fields[key].is_required():
                del values[key]  # A key left blank is not given.
            if isinstance(value, bool) and kind in (int, float):
                context = {"key": key}
                raise PydanticCustomError("not_number", "needs a number, not a flag", context)
            if isinstance(value, str) and Literal in map(get_origin, (kind, *get_args(kind))):
                values[key] = value.strip().lower()
        return values


SchemaT = TypeVar("SchemaT", bound=BaseModel)


def _yaml() -> YAML:
    return YAML(typ="safe", pure=True)


def parse_yaml(text: str, source: object) -> Any:
    text = text.translate(_PLAIN_SPACES)
    try:
        _check_size(text)
        return _yaml().load(text)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        problem = printable(str(error.problem).split(" with value")[0])
        raise ValueError(f"{source}, line {mark.line + 1}: not valid YAML: {problem}") from None
    # The library lets all manner of built-in errors through for odd tags, dates and escapes.
    except Exception as error:
        reason = printable(" ".join(str(error).split())[:200])
        raise ValueError(f"{source}: not usable YAML: {reason}") from None


def _check_size(text: str) -> None:
    values = 0
    opened: list[tuple[str | None, int]] = []
    anchored: dict[str | None, int] = {}
    for event in _yaml().parse(text):
        if isinstance(event, events.CollectionStartEvent):
            opened.append((event.anchor, values))
            anchored[event.anchor] = MAX_VALUES  # An alias inside its own anchor has no end.
        elif isinstance(event, events.CollectionEndEvent):
            anchor, start = opened.pop()
            anchored[anchor] = values - start
        elif isinstance(event, events.AliasEvent):
            values += anchored.get(event.anchor, 0)
        values += 1
        if len(opened) > MAX_DEPTH or values > MAX_VALUES:
            raise ValueError(
                f"line {event.start_mark.line + 1} passes the limit of {MAX_DEPTH} levels "
                f"or {MAX_VALUES:,} values"
            )


def validate(model: type[SchemaT], values: Any, source: object, text: str = "") -> SchemaT:
    """Check parsed values. Given their YAML text, an error also names the line."""
    if not isinstance(values, Mapping):
        found = "nothing" if values is None else shown(values)
        raise ValueError(f"{source}: expected lines of 'key: value', found {found}")
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise ValueError(_describe(error.errors()[0], source, text)) from None


def _describe(error: ErrorDetails, source: object, text: str) -> str:
    context = error.get("ctx", {})
    keys = [*error["loc"], *([context["key"]] if "key" in context else [])]
    line = line_of(text, keys)
    place = f"{source}, line {line}" if line else str(source)
    problem = error["msg"].removeprefix("Value error, ")
    if problem.startswith("Input should"):
        problem = f"{problem.removeprefix('Input ')}, not {shown(error['input'])}"
    return printable(": ".join(filter(None, (place, ".".join(map(str, keys)), problem))))


def line_of(text: str, keys: Sequence[str | int]) -> int | None:
    node, line = _yaml().compose(text.translate(_PLAIN_SPACES)), None
    for key in keys:
        if isinstance(node, nodes.SequenceNode) and key in range(len(node.value)):
            node = node.value[key]
            line = node.start_mark.line + 1
        elif isinstance(node, nodes.MappingNode):
            entries = {_plain(name.value): (name, value) for name, value in node.value}
            if _plain(key) not in entries:
                return None
            name, node = entries[_plain(key)]
            line = name.start_mark.line + 1
    return line


def read_yaml(model: type[SchemaT], path: str | os.PathLike[str]) -> SchemaT:
    text = read_text(path)
    return validate(model, parse_yaml(text, path), path, text)


def read_json(model: type[SchemaT], path: str | os.PathLike[str], limit: int) -> SchemaT:
    try:
        return model.model_validate_json(read_text(path, limit))
    except ValidationError as error:
        raise ValueError(_describe(error.errors()[0], path, "")) from None


def yaml_text(values: Any) -> str:
    writer, output = _yaml(), io.StringIO()
    writer.default_flow_style = False
    writer.width = 100
    writer.representer.sort_base_mapping_type_on_output = False
    writer.dump(values, output)
    return output.getvalue()


def write_yaml(form: BaseModel, path: str | os.PathLike[str]) -> None:
    write_file(path, yaml_text(form.model_dump(mode="json", exclude_none=True)))
