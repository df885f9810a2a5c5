"""An agent as text: a name, a path or code, then options, as in `ismcts@budget=500`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from golf_envs.core.checks import shown
from golf_envs.core.importing import code_file, names_code
from golf_envs.core.schemas import parse_yaml

_OPTION = re.compile(r"@(?=\s*\w+\s*=)")
_MOST_COMMAS = 32


@dataclass(frozen=True)
class AgentSpec:
    reference: str
    options: dict[str, Any]
    suffix: str
    """The options as they were written."""

    @classmethod
    def parse(cls, spec: str | os.PathLike[str]) -> "AgentSpec":
        """A path may hold an @ of its own, so the longest start that exists is the reference."""
        text = os.fspath(spec)
        ends = [*(found.start() for found in _OPTION.finditer(text)), len(text)]
        end = next((end for end in reversed(ends) if _exists(text[:end])), ends[0])
        reference, suffix = text[:end], text[end:]
        bare = reference.rpartition("@")[2]
        if "@" in reference and bare.isidentifier() and not _exists(reference):
            raise ValueError(f"{text}: write an option as @name=value, not {shown(bare)}")
        settings = (setting.partition("=") for setting in _OPTION.split(suffix)[1:])
        options = {name.strip(): parse_yaml(value, text) for name, _, value in settings}
        return cls(reference, options, suffix)

    @property
    def path(self) -> Path:
        return Path(self.reference)

    @property
    def is_sb3_model(self) -> bool:
        return self.reference.strip().lower().endswith(".zip") and not self.path.is_dir()

    @property
    def runs_code(self) -> bool:
        """Only the user may name such an agent: no suite, card, config or saved game can."""
        # A model's file holds pickles, and so does that of its statistics.
        loads_code = self.options.keys() & {"policy", "vec_normalize"}
        return names_code(self.reference) or self.is_sb3_model or bool(loads_code)


def split_specs(listed: str) -> list[str]:
    """Agents parted by commas. A comma within a path that exists belongs to that path."""
    parts, specs = listed.split(","), []
    while parts:
        counts = range(min(len(parts), _MOST_COMMAS), 1, -1)
        count = next((n for n in counts if _is_one_spec(",".join(parts[:n]).strip())), 1)
        specs.append(",".join(parts[:count]).strip())
        del parts[:count]
    return [spec for spec in specs if spec]


def split_label(text: str) -> tuple[str | None, str]:
    """`LABEL=AGENT` as its two parts. A path or an option may have equals signs of its own."""
    head = _OPTION.split(text)[0]
    ends = [] if _exists(head) else [place for place, letter in enumerate(head) if letter == "="]
    end = next((end for end in ends if _exists(head[end + 1 :])), next(iter(ends), None))
    if end is None:
        return None, text
    if not (text[:end].strip() and text[end + 1 :].strip()):
        raise ValueError(f"{shown(text)} needs a label before its '=', and a name after it")
    return text[:end].strip(), text[end + 1 :].strip()


def _is_one_spec(text: str) -> bool:
    label, _, rest = text.partition("=")
    return _keeps_its_commas(text) or ("," not in label and _keeps_its_commas(rest))


def _keeps_its_commas(text: str) -> bool:
    for end in (*(found.start() for found in _OPTION.finditer(text)), len(text)):
        values = [setting.partition("=")[2] for setting in _OPTION.split(text[end:])]
        if all(_exists(each) for each in (text[:end], *values) if "," in each):
            return True
    return False


def _exists(reference: str) -> bool:
    return os.path.exists(code_file(reference) or reference)  # noqa: PTH110 - too long is False.
