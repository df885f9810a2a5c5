"""Kargo for one learner: the other seats play until it is the learner's turn again."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from golf_envs.agents.base import Agent
from golf_envs.agents.kargo.heuristics import RANDOM, Greedy, Heuristic, policy_action
from golf_envs.agents.loading import make_agent
from golf_envs.agents.random import Random
from golf_envs.core.checks import whole_number
from golf_envs.core.game import take, whole
from golf_envs.core.jit import Record, compiled, kernel
from golf_envs.core.masks import write_mask
from golf_envs.core.streams import move_key, move_keys
from golf_envs.envs.engine import WAIT, SingleAgentEngine, Step
from golf_envs.envs.threads import sum_in_threads
from golf_envs.kargo import match
from golf_envs.kargo.cards import DRAW
from golf_envs.kargo.game import Kargo
from golf_envs.kargo.observation import write_observation
from golf_envs.kargo.seats import seat_on_left, side_of
from golf_envs.kargo.state import MAX_PLAYERS

_IN_PYTHON = -1
_POLICIES = {Random: RANDOM, Greedy: Greedy.policy, Heuristic: Heuristic.policy}

# `policies` go by seats to the left of the learner.
_SEATING = np.dtype([("seat", np.int64), ("policies", np.int64, (MAX_PLAYERS,))])


@compiled
def _sit_down(state: Record, setting: Record, seating: Record) -> None:
    state["learner"] = seating["seat"]
    if seating["seat"] == match.AT_RANDOM:
        state["learner"] = match.draw_lot(state, match.SEAT_LOT, setting["players"])
    state["learner_asked"], state["learner_owed"] = False, 0.0


@kernel
def _sit_down_all(settings: np.ndarray, seatings: np.ndarray, states: np.ndarray) -> None:
    for row in range(len(states)):
        _sit_down(states[row], settings[0], seatings[0])


@compiled
def _collect(state: Record, hole_ended: bool) -> None:
    if hole_ended:
        state["learner_owed"] += state["rewards"][state["learner"]]


@compiled
def _take_action(state: Record, setting: Record, seating: Record, action: int) -> bool:
    """Play for the learner, or for the agent in Python whose turn it is. False on a restart."""
    if state["over"] and state["learner_asked"]:
        state["episode"] += 1
        match.start(state, setting)
        _sit_down(state, setting, seating)
        return False
    if state["over"]:  # The learner's one forced pass. Anything else forfeits as usual.
        state["learner_asked"] = True
        if action != DRAW:
            state["to_move"] = state["learner"]
            _collect(state, match.step(state, setting, action))
            state["learner_owed"] = state["rewards"][state["learner"]]
        return True
    state["learner_asked"] |= state["to_move"] == state["learner"]
    _collect(state, match.step(state, setting, action))
    return True


@compiled
def _play_opponents(state: Record, setting: Record, seating: Record) -> int:
    """Play the compiled seats. Returns the place of an agent in Python that is due, or 0."""
    table = state["hole"]["table"]
    while not state["over"] and state["to_move"] != state["learner"]:
        place = seat_on_left(table, state["to_move"], table["players"] - state["learner"])
        policy = seating["policies"][np.uint64(place)]
        if policy == _IN_PYTHON:
            return place
        hand = state["hole"]["hands"][np.uint64(state["to_move"])]
        key = move_key(state["key"], state["moves"]) if policy == RANDOM else np.uint64(0)
        legal = match.legal_actions(state, setting)
        action = policy_action(policy, table, hand, legal, setting["pack"], key)
        _collect(state, match.step_legally(state, setting, action))
    return 0


@kernel
def _step(
    settings: np.ndarray,
    seatings: np.ndarray,
    states: np.ndarray,
    actions: np.ndarray,
    due: np.ndarray,
    observations: np.ndarray,
    masks: np.ndarray,
    rewards: np.ndarray,
    terminated: np.ndarray,
    scores: np.ndarray,
    successes: np.ndarray,
    illegal: np.ndarray,
) -> int:
    """With `due`, which gets each game's waiting place, only games that had one are touched."""
    setting, seating, forfeits = settings[0], seatings[0], 0
    for row in range(len(states)):
        state = states[row]
        if len(due) == 0 or due[row]:
            acted = actions[row] != WAIT and _take_action(state, setting, seating, actions[row])
            waiting = _play_opponents(state, setting, seating)
            if len(due):
                due[row] = waiting
            if waiting:
                continue
            rewards[row] = 0.0
            if acted and state["learner_asked"]:
                rewards[row], state["learner_owed"] = state["learner_owed"], 0.0
            seat = int(state["learner"])
            side = side_of(state["hole"]["table"], seat)
            forced_pass = state["over"] and not state["learner_asked"]
            write_observation(state, seat, setting["pack"]["kinds"], observations[row])
            write_mask(match.legal_actions(state, setting) | int(forced_pass) << DRAW, masks[row])
            terminated[row] = state["over"] and not forced_pass
            scores[row] = state["totals"][side]
            successes[row] = terminated[row] and match.has_won(state, side)
            illegal[row] = state["illegal"]
        forfeits += state["illegal"]
    return forfeits


class KargoEngine(SingleAgentEngine):
    game: Kargo

    def __init__(self, game: Any, opponents: Any, seat: int | None) -> None:
        super().__init__(game)
        self._seatings = np.zeros(1, _SEATING)
        self._seatings["seat"] = (
            match.AT_RANDOM if seat is None else whole_number("seat", seat, 0, game.players - 1)
        )
        self._nobody_due = np.zeros(0, np.int64)
        self.seat_opponents(opponents)

    def seat_opponents(self, opponents: Any) -> None:
        """One agent for all other seats, or one for each, from the learner's left round."""
        others = self.game.players - 1
        if not isinstance(opponents, list | tuple):
            agents = [make_agent(opponents, self.game)] * others
        elif len(opponents) == others:
            agents = [make_agent(opponent, self.game) for opponent in opponents]
        else:
            raise ValueError(
                f"opponents must be one agent, or a list of {others}: one for each other seat, "
                f"starting on the learner's left; it has {len(opponents)}"
            )
        policies = [_POLICIES.get(type(agent), _IN_PYTHON) for agent in agents]
        self._seatings["policies"][0, 1 : others + 1] = policies
        self._places: dict[Agent, list[int]] = {}
        for place, agent in enumerate(agents, 1):
            if type(agent) not in _POLICIES:
                self._places.setdefault(agent, []).append(place)

    def seat(self, state: np.void) -> int:
        return int(state["learner"])

    def sit_down(self, states: np.ndarray) -> None:
        _sit_down_all(self.game.settings, self._seatings, states)

    def step(self, states: np.ndarray, actions: np.ndarray, report: Step) -> int:
        if not self._places:
            return self._run(states, actions, self._nobody_due, *report)
        before, due = whole(states).copy(), np.ones(len(states), np.int64)
        try:
            forfeits = self._run(states, actions, due, *report)
            while due.any():
                forfeits = self._run(states, self._ask(states, due), due, *report)
        except BaseException:  # An opponent failed: leave every game as it was.
            whole(states)[:] = before
            raise
        return forfeits

    def _run(self, *by_row: np.ndarray) -> int:
        return sum_in_threads(self.threads, _step, (self.game.settings, self._seatings), by_row)

    def _ask(self, states: np.ndarray, due: np.ndarray) -> np.ndarray:
        """The moves of the agents in Python, with one call to each."""
        actions = np.full(len(states), WAIT, np.int64)
        for agent, places in self._places.items():
            rows = np.flatnonzero(_is_one_of(due, places))
            if len(rows):
                waiting = take(states, rows)
                observations, masks = self.game.observe(waiting)
                chosen = np.asarray(agent.act(observations, masks, move_keys(waiting)))
                actions[rows] = self._legal(agent, chosen, masks)
        return actions

    def _legal(self, agent: Agent, actions: np.ndarray, masks: np.ndarray) -> np.ndarray:
        if actions.dtype.kind not in "iu" or actions.shape != (len(masks),):
            raise TypeError(f"opponent {agent.name!r} must return one whole number a row")
        inside = actions.clip(0, masks.shape[1] - 1)
        illegal = (actions != inside) | (masks[np.arange(len(masks)), inside] == 0)
        if illegal.any():
            raise ValueError(
                f"opponent {agent.name!r} chose the illegal action {actions[illegal.argmax()]}; "
                "it must keep to the mask"
            )
        return actions


def _is_one_of(due: np.ndarray, places: Sequence[int]) -> np.ndarray:
    return np.logical_or.reduce([due == place for place in places])
