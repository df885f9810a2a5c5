"""Kargo for one learner: the other seats play until it is the learner's turn again."""

from typing import Annotated, Any, TypedDict

import numpy as np

from golf_envs.agents.random import Random
from golf_envs.core.jit import compiled, kernel
from golf_envs.core.masks import write_mask
from golf_envs.core.records import Int64, Int64s, dtype_of
from golf_envs.core.streams import move_key
from golf_envs.envs.engine import WAIT, SingleAgentEngine, Step
from golf_envs.envs.threads import sum_in_threads
from golf_envs.games.kargo.agents.heuristics import RANDOM, Greedy, Heuristic, policy_action
from golf_envs.games.kargo.rules import match
from golf_envs.games.kargo.rules.cards import DRAW
from golf_envs.games.kargo.rules.game import Kargo
from golf_envs.games.kargo.rules.match import MatchState
from golf_envs.games.kargo.rules.observation import write_observation
from golf_envs.games.kargo.rules.seats import seat_on_left, side_of
from golf_envs.games.kargo.rules.state import MAX_PLAYERS, Setting

_IN_PYTHON = -1
_POLICIES = {Random: RANDOM, Greedy: Greedy.policy, Heuristic: Heuristic.policy}


class _Seating(TypedDict):
    seat: Int64
    policies: Annotated[Int64s, MAX_PLAYERS]  # By seats to the left of the learner.


@compiled
def _sit_down(state: MatchState, setting: Setting, seating: _Seating) -> None:
    state["learner"] = seating["seat"]
    if seating["seat"] == match.AT_RANDOM:
        state["learner"] = match.draw_lot(state, match.SEAT_LOT, setting["players"])
    state["learner_asked"], state["learner_owed"] = False, 0.0


@kernel
def _sit_down_all(settings: np.ndarray, seatings: np.ndarray, states: np.ndarray) -> None:
    for row in range(len(states)):
        _sit_down(states[row], settings[0], seatings[0])


@compiled
def _collect(state: MatchState, hole_ended: bool) -> None:
    if hole_ended:
        state["learner_owed"] += state["rewards"][state["learner"]]


@compiled
def _take_action(state: MatchState, setting: Setting, seating: _Seating, action: int) -> bool:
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
def _play_opponents(state: MatchState, setting: Setting, seating: _Seating) -> int:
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
        state: MatchState = states[row]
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

    def __init__(self, game: Kargo, opponents: Any = None, seat: int | None = None) -> None:
        self._seatings, self._nobody_due = np.zeros(1, dtype_of(_Seating)), np.zeros(0, np.int64)
        super().__init__(game, opponents, seat)
        self._seatings["seat"] = match.AT_RANDOM if seat is None else seat

    def seat_opponents(self, opponents: Any) -> None:
        super().seat_opponents(opponents)
        for agent, places in list(self._places.items()):
            self._seatings["policies"][0, places] = _POLICIES.get(type(agent), _IN_PYTHON)
            if type(agent) in _POLICIES:
                del self._places[agent]

    def seats(self, states: np.ndarray) -> np.ndarray:
        return states["learner"]

    def sit_down(self, states: np.ndarray) -> None:
        _sit_down_all(self.game.settings, self._seatings, states)

    def abandon(self, states: np.ndarray, rows: np.ndarray) -> None:
        super().abandon(states, rows)
        states["learner_asked"] |= rows

    def step(self, states: np.ndarray, actions: np.ndarray, step: Step) -> int:
        if not self._places:
            return self._run(states, actions, self._nobody_due, *step)
        due = np.ones(len(states), np.int64)
        with self.undone_on_error(states):
            self._forget_ended(states, actions)
            forfeits = self._run(states, actions, due, *step)
            while due.any():
                forfeits = self._run(states, self._ask_opponents(states, due), due, *step)
        return forfeits

    def _run(self, *by_row: np.ndarray) -> int:
        return sum_in_threads(self.threads, _step, (self.game.settings, self._seatings), by_row)
