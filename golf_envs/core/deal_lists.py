"""Lists of numbered deals."""

import os
import re
from typing import Any

from golf_envs.core.checks import is_list, shown, whole_number
from golf_envs.core.files import read_text

MAX_DEAL = 10**20 - 1
MAX_DEALS = 1_000_000

_RANGE = re.compile(r"([0-9]{1,30})(?:[-–]([0-9]{1,30}))?")


def parse_deal_numbers(text: str, source: object) -> list[int]:
    """Numbers and ranges like `1-100`, split by lines, spaces or commas. `#` starts a comment."""
    numbers: list[int] = []
    for line_number, line in enumerate(text.splitlines(), 1):
        place = f"{source}, line {line_number}"
        words = " ".join(line.partition("#")[0].split())
        if ambiguous := re.search(r"(?<![0-9,])[0-9]{1,3}(,[0-9]{3})+(?![0-9]|,[0-9])", words):
            raise ValueError(
                f"{place}: {shown(ambiguous[0])} could be one deal or several; "
                "remove the comma, or put a space after it"
            )
        for word in re.sub(r" ?([-–]) ?", r"\1", words).replace(",", " ").split():
            found = _RANGE.fullmatch(word)
            first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
            if not 1 <= first <= last <= MAX_DEAL:
                raise ValueError(
                    f"{place}: {shown(word)} is not a deal number, like 906, "
                    "or a rising range, like 1-100"
                )
            if len(numbers) + last - first >= MAX_DEALS:
                raise ValueError(f"{place}: the list passes the limit of {MAX_DEALS:,} deals")
            numbers += range(first, last + 1)
    return numbers


def deal_numbers(deals: Any) -> tuple[int, ...]:
    """The `deals` option: a sequence of deal numbers, or the path of a file of them."""
    if isinstance(deals, str | os.PathLike):
        deals = parse_deal_numbers(read_text(deals, limit=25 * MAX_DEALS), deals)
    if not is_list(deals):
        raise TypeError(f"deals must be a list of deal numbers or a path, not {shown(deals)}")
    if not 1 <= len(deals[: MAX_DEALS + 1]) <= MAX_DEALS:
        raise ValueError(f"deals must list from 1 to {MAX_DEALS:,} deals")
    return tuple(whole_number("each deal", number, 1, MAX_DEAL) for number in deals)
