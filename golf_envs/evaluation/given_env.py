"""What an env that is passed to a benchmark asks for.

Benchmarks play the env's game directly, in batches, so its wrappers never run. Each is known to be
harmless, or refused, or named in a note.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import gymnasium

from golf_envs.agents.loading import game_of
from golf_envs.envs.base import BaseEnv
from golf_envs.envs.parallel import ParallelTable
from golf_envs.evaluation.matches.playing import side_count
from golf_envs.games.registry import plugin_of

_LIBRARIES = {"golf_envs", "gymnasium", "pettingzoo", "stable_baselines3", "sb3_contrib"}
# These only check calls, keep records or move the mask. Names, since not all are installed.
_HARMLESS = {
    *("OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics", "RecordVideo"),
    *("HumanRendering", "RenderCollection", "Autoreset", "DictInfoToList", "MaskInObservation"),
    *("Monitor", "VecMonitor", "VecCheckNan", "VecVideoRecorder"),
    *("OrderEnforcingWrapper", "AssertOutOfBoundsWrapper", "CaptureStdoutWrapper"),
    *("Wrapper", "VectorWrapper", "BaseWrapper", "BaseParallelWrapper", "VecEnvWrapper"),
}
_RUNS_USERS_CODE = "ActionMasker"
_CHANGERS = gymnasium.ObservationWrapper | gymnasium.RewardWrapper | gymnasium.ActionWrapper
_HOOKS = {"step", "reset", "observe", "last", "step_wait", "step_async", "action_masks"}
_HOOKS |= {"observation", "observations"}
_ADVICE = (
    "Pass the env without it, and give the agent what it needs: a form, by make_agent(agent, env, "
    'observation="floats", recall="none"); memory, for stacked frames; vec_normalize=, for a '
    "model's statistics; or any other change inside its own function"
)


def read_env(env: Any) -> dict[str, Any]:
    """The fields of a `Setting` that an env fixes."""
    game = game_of(env)
    notes: list[str] = []
    asked = [_asked_by(core) for core in _cores(env, notes)] or [{}]
    if any(other != asked[0] for other in asked):
        raise ValueError("these envs differ in their options; pass one of them")
    fields: dict[str, Any] = asked[0] | {"game": game, "notes": tuple(dict.fromkeys(notes))}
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


def _cores(env: Any, notes: list[str]) -> Iterator[BaseEnv]:
    """This package's envs inside `env`. What is left out on the way to them is added to `notes`."""
    own = getattr(env, "__dict__", {})
    if isinstance(env, BaseEnv | ParallelTable) and (own.get("_limit") or own.get("max_cycles")):
        raise ValueError(
            "a benchmark plays every game to its end; "
            "make the env without max_episode_steps or max_cycles"
        )
    if _has_users_code(env):
        notes.append(_left_out(type(env).__name__))
    if isinstance(env, BaseEnv):
        yield env
    elif isinstance(env, ParallelTable):
        yield env.table
    elif (inner := own.get("env", own.get("venv", own.get("aec_env")))) is not None:
        notes += _wrapper_notes(env)
        yield from _cores(inner, notes)
    elif several := own.get("envs", own.get("parts")):
        for each in several:
            yield from _cores(each, notes)
    elif hasattr(env, "get_attr"):  # Its envs are in other processes.
        for spec in env.get_attr("spec"):
            if spec is None:
                notes.append(
                    f"The envs inside {type(env).__name__} were not made by gymnasium.make, so "
                    "only their game's options were read. Any wrappers, seat and opponents of "
                    "theirs were left out."
                )
                continue
            for wrapper in spec.additional_wrappers:
                if wrapper.name == _RUNS_USERS_CODE or not _is_library(wrapper.entry_point):
                    notes.append(_left_out(wrapper.name))
                elif wrapper.name not in _HARMLESS:
                    raise _refusal(wrapper.name)
            yield from _cores(gymnasium.make(replace(spec, additional_wrappers=())), notes)
    elif not _is_library(type(env).__module__):
        notes.append(_left_out(type(env).__name__))


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


def _authors(env: Any) -> list[type]:
    """The classes that define what passes through it, from the last to do so."""
    return [kind for kind in type(env).__mro__ if vars(kind).keys() & _HOOKS]


def _has_users_code(env: Any) -> bool:
    replaced = [each for name, each in getattr(env, "__dict__", {}).items() if name in _HOOKS]
    hooks = [*_authors(env), *filter(callable, replaced)]
    return not all(_is_library(getattr(hook, "__module__", None) or "") for hook in hooks)


def _wrapper_notes(wrapper: Any) -> list[str]:
    """Judge the library class that a wrapper is, or is built on."""
    name = type(wrapper).__name__
    base = next((kind for kind in _authors(wrapper) if _is_library(kind.__module__)), None)
    if isinstance(wrapper, _CHANGERS) and _has_users_code(wrapper):
        raise _refusal(name)
    if base is None or base.__name__ == _RUNS_USERS_CODE:
        return [_left_out(name)]
    if base is gymnasium.wrappers.TimeLimit:
        game, limit = game_of(wrapper), wrapper._max_episode_steps
        if not (most_moves := plugin_of(game).most_moves(game)):
            return [f"{name}, of {limit:,} steps, was left out: every game was played to its end."]
        if limit < most_moves:
            raise _refusal(name)
    elif base.__name__ not in _HARMLESS and not base.__module__.startswith("golf_envs."):
        raise _refusal(name)
    return []


def _left_out(name: str) -> str:
    return (
        f"{name} was left out: these figures are for the plain game, and do not show any change "
        "that it makes to observations, masks, actions, rewards, deals or an episode's end."
    )


def _refusal(wrapper: str) -> ValueError:
    return ValueError(
        f"this env is inside {wrapper}, which may change observations, rewards, actions or an "
        f"episode's end, and a benchmark does not run wrappers. {_ADVICE}"
    )
