"""CPU seconds from process start to an env's first step, with nothing compiled and then cached."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

_GYMNASIUM = "import gymnasium as gym; env = gym.{}; env.reset(seed=0); env.step({})"
_PETTINGZOO = "import golf_envs; env = golf_envs.{}(); env.reset(seed=0); env.last(); env.step({})"
PROGRAMS = {
    "GolfSolitaire-v0": _GYMNASIUM.format("make('golf_envs:GolfSolitaire-v0')", 7),
    "Kargo-v0": _GYMNASIUM.format("make('golf_envs:Kargo-v0')", 0),
    "GolfMatchAEC": _PETTINGZOO.format("GolfMatchAEC", 7),
    "KargoAEC": _PETTINGZOO.format("KargoAEC", 0),
}


def seconds(program: str, checkout: Path, cache: str) -> float:
    before = os.times()
    environment = os.environ | {"NUMBA_CACHE_DIR": cache, "PYTHONPATH": str(checkout.resolve())}
    subprocess.run(
        [sys.executable, "-Wignore", "-c", program], cwd=cache, env=environment, check=True
    )
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system


def main(
    env: list[str] = tuple(PROGRAMS),  # type: ignore[assignment]
    repeats: int = 5,
    against: Annotated[Path | None, typer.Option(exists=True, help="Another checkout.")] = None,
) -> None:
    print(f"| env | checkout | first time (one run) | afterwards (median of {repeats}) |")
    print("| --- | --- | ---: | ---: |")
    checkouts = {"this": Path(__file__).parents[1]} | ({"other": against} if against else {})
    for name in env:
        for label, checkout in checkouts.items():
            with tempfile.TemporaryDirectory() as cache:
                cold, *warm = (seconds(PROGRAMS[name], checkout, cache) for _ in range(1 + repeats))
            print(f"| `{name}` | {label} | {cold:.1f} s | {median(warm):.1f} s |", flush=True)


if __name__ == "__main__":
    typer.run(main)
