"""Seconds from process start to an env's first step, with nothing compiled and then cached."""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

import typer

_GYMNASIUM = "import gymnasium as gym; env = gym.{}; env.reset(seed=0); env.step({})"
_PETTINGZOO = "import golf_envs; env = golf_envs.{}(); env.reset(seed=0); env.last(); env.step({})"
PROGRAMS = {
    "GolfSolitaire-v0": _GYMNASIUM.format("make('golf_envs:GolfSolitaire-v0')", 7),
    "Kargo-v0": _GYMNASIUM.format("make('golf_envs:Kargo-v0')", 0),
    "GolfMatchAEC": _PETTINGZOO.format("GolfMatchAEC", 7),
    "KargoAEC": _PETTINGZOO.format("KargoAEC", 0),
}


def seconds(program: str, cache: str) -> float:
    start = time.perf_counter()
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    return time.perf_counter() - start


def main(repeats: int = 5) -> None:
    print(
        f"| env | first time (one run) | afterwards (median of {repeats}) |\n| --- | ---: | ---: |"
    )
    for name, program in PROGRAMS.items():
        with tempfile.TemporaryDirectory() as cache:
            cold, *warm = (seconds(program, cache) for _ in range(1 + repeats))
        print(f"| `{name}` | {cold:.1f} s | {median(warm):.2f} s |", flush=True)


if __name__ == "__main__":
    typer.run(main)
