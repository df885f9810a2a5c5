"""Starting and resuming runs."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch

from golf_envs.agents.base import Agent
from golf_envs.agents.loading import make_agent
from golf_envs.core.checks import shown, whole_number
from golf_envs.games.registry import make_game
from golf_envs.training.config import GIVEN_IN_PYTHON, Config
from golf_envs.training.config_files import find_config, open_config, texts_in
from golf_envs.training.run_folder import CHECKPOINT, CONFIG, RunFolder, new_folder, runs_in
from golf_envs.training.stage import Update
from golf_envs.training.stopping import Stopped, stop_requests
from golf_envs.training.trainer import Trainer

if TYPE_CHECKING:
    from golf_envs.typing import AgentLike

Progress = Callable[[Path, Update], None]

_MACHINE_SETTINGS = ("device", "threads", "checkpoint_seconds")


def train(
    config: str | os.PathLike[str],
    settings: Mapping[str, Any] | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    seeds: Sequence[int] | None = None,
    trust: Collection[str] = (),
    progress: Progress | None = None,
    opponents: "Sequence[AgentLike] | None" = None,
) -> Path:
    """Train from a config, and return the run folder, which `make_agent` opens.

    Args:
        config: A YAML file, or a shipped config's name.
        settings: Values that replace the config's, by dotted key: `{"ppo.n_envs": 256}`.
        out: A new or empty folder. By default, one under `runs/` named after the config.
        seeds: Train once for each, in `seed-N` folders inside the one returned.
        trust: The `file.py:name` references in the config that may be run.
        progress: Called with the run's folder and an object with `stage`, `done`, `total` and
            `mean`, after each piece of work.
        opponents: Anything that `make_agent` opens, in place of the config's. The first is also
            validation's opponent, unless `evaluation.opponent` names one. They are not stored, so
            give the same to `resume` again.

    Returns:
        The run folder or, with `seeds`, the folder of them.

    Raises:
        ValueError: The config is bad or names code that is not trusted, or `out` is not empty.
        KeyboardInterrupt: A signal stopped it. The run was saved first, for `resume`.

    Example:
        >>> from golf_envs.training import train
        >>> tiny = {"ppo.total_timesteps": 1024, "ppo.n_envs": 64, "ppo.n_steps": 16}
        >>> run = train("golf_mlp", tiny | {"evaluation.episodes": 4}, out="runs/tiny")
        >>> agent = golf_envs.make_agent(run, gym.make("golf_envs:GolfSolitaire-v0"))
    """
    path = find_config(config)
    settings = dict(settings or {})
    if opponents is not None:
        settings["opponents"] = GIVEN_IN_PYTHON
    opened = open_config(path, settings, [*trust, *texts_in(settings)])
    agents = _open_opponents(opened, opponents, path)
    opened = opened.model_copy(update={"tune": None})
    if seeds is not None and (not seeds or len(set(seeds)) < len(seeds)):
        raise ValueError(f"seeds must be one or more different numbers, not {list(seeds)}")
    configs = [
        opened.model_copy(update={"seed": whole_number("seed", seed, 0, 2**63 - 1)})
        for seed in seeds or [opened.seed]
    ]
    folder = new_folder(out, Path("runs", path.stem))
    runs = [RunFolder(folder / f"seed-{each.seed}" if seeds else folder, each) for each in configs]
    for run in runs:
        run.create()
    for run in runs:
        finish(run, progress, folder, agents)
    return folder


def resume(
    run: str | os.PathLike[str],
    settings: Mapping[str, Any] | None = None,
    *,
    trust: Collection[str] = (),
    progress: Progress | None = None,
    opponents: "Sequence[AgentLike] | None" = None,
) -> Path:
    """Go on with a run, or with each of its seeds, from its last checkpoint.

    Args:
        run: The folder that `train` returned.
        settings: They may change only the algorithm's `total_timesteps`, `device`, `threads` and
            `checkpoint_seconds`.
        trust, progress, opponents: As for `train`.

    Returns:
        The same folder.

    Raises:
        ValueError: It holds no run that can go on, or another setting was given.
        KeyboardInterrupt: A signal stopped it. The run was saved first.

    Example:
        >>> from golf_envs.training import resume, train
        >>> tiny = {"ppo.total_timesteps": 1024, "ppo.n_envs": 64, "ppo.n_steps": 16}
        >>> run = train("golf_mlp", tiny | {"evaluation.episodes": 4})
        >>> resume(run, {"ppo.total_timesteps": 2048}) == run
        True
    """
    for key in settings or ():
        if key not in _MACHINE_SETTINGS and not key.endswith(".total_timesteps"):
            raise ValueError(
                f"a resumed run cannot change {key}, only its algorithm's total_timesteps, "
                + ", ".join(_MACHINE_SETTINGS)
            )
    folders = [
        RunFolder(path, open_config(path / CONFIG, settings, trust, (path / CHECKPOINT).exists()))
        for path in runs_in(Path(run))
    ]
    for folder in folders:
        folder.check_resumable()
    agents = _open_opponents(folders[0].config, opponents, Path(run))
    for folder in folders:
        folder.meet(agents)
    if settings:  # For every seed now, or a stop would leave the later ones without them.
        for folder in folders:
            with folder.in_use():
                folder.write_config()
    for folder in folders:
        finish(folder, progress, Path(run), agents)
    return Path(run)


def finish(
    run: RunFolder,
    progress: Progress | None,
    resume_from: Path,
    opponents: Sequence[Agent] = (),
    test: bool = True,
) -> None:
    """Train to the end, or to a signal, and save. A run that has finished a task is tested."""
    with run.in_use(), _threads(run.config.threads), stop_requests() as signals:
        trainer = Trainer(run, opponents)
        with closing(trainer.journal):
            for update in trainer.work():
                if progress:
                    progress(run.path, update)
                if signals:
                    break
            trainer.save()
            if test and not signals:
                trainer.test()
    if signals:
        raise Stopped(resume_from, signals[0])


def _open_opponents(config: Config, given: Sequence[Any] | None, source: Path) -> list[Agent]:
    if given is None:
        if config.opponents == [GIVEN_IN_PYTHON]:
            raise ValueError(f"{source}: its opponents were given in Python; pass opponents= again")
        return []
    if config.opponents != [GIVEN_IN_PYTHON]:
        raise ValueError(f"{source}: this run has its own opponents, or none; leave opponents= out")
    if not isinstance(given, list | tuple) or not given:
        raise TypeError(f"opponents must be a list of one agent or more, not {shown(given)}")
    return [make_agent(each, make_game(config.game, **config.env)) for each in given]


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
