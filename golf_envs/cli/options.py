"""Options that several commands share."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Annotated, Any

import typer


def number(meaning: str) -> Any:
    return typer.Option(metavar="N", help=meaning)


Json = Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")]
GameOrAll = Annotated[
    str | None, typer.Argument(metavar="[GAME]", help="A game or env id.  [default: all]")
]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs", "-j", metavar="N", help="Processes to work in.  [default: one for each core]"
    ),
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Send the work to the Dask scheduler at this address."),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="An env option, such as holes=9. Repeatable."),
]


def parse_settings(settings: Iterable[str] | None) -> dict[str, Any]:
    """`--set` options as a dict. Values are YAML, so `3`, `true` and `[1, 2]` keep their types."""
    from golf_envs.core.schemas import parse_yaml

    values = {}
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not equals or not key.strip():
            raise ValueError(f"--set takes key=value, such as holes=9, not {setting!r}")
        values[key.strip().lower()] = parse_yaml(value, f"--set {key}")
    return values


def labelled_paths(texts: list[str]) -> list[str] | dict[str, list[str]]:
    """`LABEL=PATH`s by label, or the list itself if it has no label."""
    from golf_envs.agents.specs import split_label

    pairs, methods = [*map(split_label, texts)], defaultdict(list)
    for label, path in pairs:
        methods[label or path].append(path)
    return dict(methods) if any(label for label, _ in pairs) else texts
