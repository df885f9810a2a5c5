"""Install the package as users do, outside the checkout, and run it there.

python scripts/check_packages.py wheel sdist git --train
"""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import typer

ROOT = Path(__file__).resolve().parents[1]
BENCHMARK = ("benchmark", "golf", "--episodes", "200", "--bound-episodes", "0", "--json")
TRAINING = ("train", "golf_quick", "--set", "ppo.total_timesteps=20000", "--no-compare")


def run(*command: object, folder: Path) -> str:
    environment = os.environ | {"PYTHONPATH": ""}
    words = list(map(str, command))
    done = subprocess.run(words, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True)
    require(done.returncode == 0, f"failed: {' '.join(words)}\n{done.stdout}")
    return done.stdout


def require(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(otherwise)


def check_contents(wheel: Path) -> None:
    names = set(zipfile.ZipFile(wheel).namelist())
    top_level = {name.split("/")[0] for name in names if ".dist-info/" not in name}
    require(top_level == {"golf_envs"}, f"the wheel's top-level names are {top_level}")
    require(any(name.endswith("/LICENSE") for name in names), "the wheel has no licence")
    wanted = {"golf_envs/py.typed"} | {
        f"golf_envs/shipped/{path.relative_to(ROOT).as_posix()}"
        for folder in ("agents", "configs", "references")
        for path in (ROOT / folder).rglob("*")
        if path.is_file()
    }
    require(wanted <= names, f"the wheel lacks {sorted(wanted - names)}")


def install(requirement: str, venv: Path) -> None:
    """Replace the package. Its dependencies stay, since every form asks for the same ones."""
    pip = (sys.executable, "-m", "pip", "--quiet", "--python", venv)
    if (venv / "bin" / "golf-envs").exists():
        run(*pip, "uninstall", "--yes", "golf-envs", folder=venv)
    pinned = ("--constraint", ROOT / "constraints.txt")
    run(*pip, "install", "--no-compile", *pinned, requirement, folder=venv)


def check_benchmark(command: Path, folder: Path) -> None:
    results = json.loads(run(command, *BENCHMARK, folder=folder))["results"]
    means = {row["agent"]: row["mean"] for row in results}
    require(means["longest_run"] < means["greedy"] < means["random"], f"out of order: {means}")


def check_training(command: Path, folder: Path) -> None:
    run(command, *TRAINING, folder=folder)
    require((folder / "runs/golf_quick/best.safetensors").exists(), "training left no weights")


def main(forms: list[str], train: bool = False) -> None:
    """FORMS are any of wheel, sdist and git. The git URL installs the last commit."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run(sys.executable, "-m", "build", "--outdir", scratch, ROOT, folder=scratch)
        wheel, sdist = next(scratch.glob("*.whl")), next(scratch.glob("*.tar.gz"))
        run(sys.executable, "-m", "twine", "check", "--strict", wheel, sdist, folder=scratch)
        check_contents(wheel)
        # After "name @", older versions of pip refuse a git URL that names no host.
        git = ROOT.as_uri().replace("file://", "git+file://localhost")
        sources = {"wheel": wheel.as_uri(), "sdist": sdist.as_uri(), "git": git}
        venv = scratch / "venv"
        run(sys.executable, "-m", "venv", "--without-pip", venv, folder=scratch)
        stages = {"golf-envs": check_benchmark}
        if train:
            stages["golf-envs[train]"] = check_training
        for package, check in stages.items():
            for form in forms:
                install(f"{package} @ {sources[form]}", venv)
                check(venv / "bin" / "golf-envs", Path(tempfile.mkdtemp(dir=scratch)))
                print(f"{package} from the {form}: installs and runs", flush=True)


if __name__ == "__main__":
    typer.run(main)
