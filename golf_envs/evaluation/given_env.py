"""What an env that is passed to a benchmark asks for.

Benchmarks play the env's game directly, in batches, so its wrappers never run.
"""

import copy
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils.env_checker import data_equivalence

from golf_envs.agents.loading import game_of
from golf_envs.envs.base import BaseEnv
from golf_envs.envs.parallel import ParallelTable
from golf_envs.evaluation.matches.playing import side_count

# These only check calls, keep records or move the mask. Names, since not all are installed.
_HARMLESS = {
    *("OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics", "RecordVideo"),
    *("HumanRendering", "RenderCollection", "Autoreset", "DictInfoToList", "MaskInObservation"),
    *("Monitor", "ActionMasker", "VecMonitor", "VecCheckNan", "VecVideoRecorder"),
    *("OrderEnforcingWrapper", "AssertOutOfBoundsWrapper", "CaptureStdoutWrapper"),
    *("Wrapper", "VectorWrapper", "BaseWrapper", "BaseParallelWrapper"),
}
_HOOKS = {"step", "reset", "observe", "last", "step_wait", "observation", "observations"}
_TRIAL_EPISODES = 20
_ADVICE = (
    "Pass the env without it, and give the agent what it needs: a form, by make_agent(agent, env, "
    'observation="floats", recall="none"); memory, for stacked frames; vec_normalize=, for a '
    "model's statistics; or any other change inside its own function"
)


def read_env(env: Any) -> dict[str, Any]:
    """The fields of a `Setting` that an env fixes."""
    game = game_of(env)
    asked = [_asked_by(core) for core in _cores(env)] or [{}]
    if any(other != asked[0] for other in asked):
        raise ValueError("these envs differ in their options; pass one of them")
    fields: dict[str, Any] = asked[0] | {"game": game}
    fields.pop("options", None)
    opponents: Any = fields.get("opponents")
    by_seat = isinstance(opponents, list | tuple) and len(opponents) == game.players - 1
    if opponents and by_seat and side_count(game) < game.players:
        fields |= {"opponents": opponents[::2], "partner": opponents[1]}
    return fields


def _asked_by(core: BaseEnv) -> dict[str, Any]:
    engine = getattr(core, "engine", getattr(core, "_engine", None))
    seating = engine.seating if engine and core.game.players > 1 else {}
    return {"options": core.game.options, "raises": core._raises, **seating}


def _cores(env: Any) -> Iterator[BaseEnv]:
    """This package's envs inside `env`. A wrapper that would change a figure is refused."""
    own = getattr(env, "__dict__", {})
    if isinstance(env, BaseEnv | ParallelTable) and (own.get("_limit") or own.get("max_cycles")):
        raise ValueError(
            "a benchmark plays every game to its end; "
            "make the env without max_episode_steps or max_cycles"
        )
    if isinstance(env, BaseEnv):
        yield env
    elif isinstance(env, ParallelTable):
        yield env.table
    elif (inner := own.get("env", own.get("venv", own.get("aec_env")))) is not None:
        if not _harmless(env, inner):
            raise _refusal(type(env).__name__)
        yield from _cores(inner)
    elif several := own.get("envs", own.get("parts")):
        for each in several:
            yield from _cores(each)
    elif hasattr(env, "get_attr"):  # Its envs are in other processes.
        for spec in filter(None, env.get_attr("spec")):
            for wrapper in spec.additional_wrappers:
                if wrapper.name not in _HARMLESS:
                    raise _refusal(wrapper.name)
            yield from _cores(gymnasium.make(replace(spec, additional_wrappers=())))


def _refusal(wrapper: str) -> ValueError:
    return ValueError(
        f"this env is inside {wrapper}, which may change observations, rewards, actions or an "
        f"episode's end, and a benchmark does not run wrappers. {_ADVICE}"
    )


def _harmless(wrapper: Any, inner: Any) -> bool:
    # The class that last redefined what passes through it.
    author = next((kind for kind in type(wrapper).__mro__ if vars(kind).keys() & _HOOKS), object)
    if author.__name__ in _HARMLESS or author.__module__.startswith("golf_envs."):
        return True
    changers = gymnasium.ObservationWrapper | gymnasium.RewardWrapper | gymnasium.ActionWrapper
    if not isinstance(wrapper, gymnasium.Wrapper) or isinstance(wrapper, changers):
        return False
    try:
        return _changes_nothing(copy.deepcopy(wrapper), copy.deepcopy(inner))
    except Exception:  # It cannot be copied, or it wants other actions.
        return False


def _changes_nothing(wrapped: Any, bare: Any) -> bool:
    """Whether a wrapper of the user's own passes some episodes of random play through as is."""
    generator, longest = np.random.default_rng(0), 0
    for seed in range(_TRIAL_EPISODES):
        observation, info = bare.reset(seed=seed)
        same, moves, over = data_equivalence(wrapped.reset(seed=seed)[0], observation), 0, False
        while same and not over:
            action = int(generator.choice(np.flatnonzero(info["action_mask"])))
            *step, info = bare.step(action)
            *wrapped_step, wrapped_info = wrapped.step(action)
            masks = wrapped_info["action_mask"], info["action_mask"]
            same = data_equivalence([*wrapped_step, masks[0]], [*step, masks[1]])
            moves, over = moves + 1, step[2] or step[3]
        if not same:
            return False
        longest = max(longest, moves)
    # Good play makes longer episodes than random play does.
    is_limit = isinstance(wrapped, gymnasium.wrappers.TimeLimit)
    return not is_limit or wrapped._max_episode_steps > 3 * longest
