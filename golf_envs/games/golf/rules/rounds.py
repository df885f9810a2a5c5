"""A solo round of Golf: one hole after another, with its score and rewards."""

from typing import TypedDict

import numpy as np

from golf_envs.core.game import Header
from golf_envs.core.jit import compiled, kernel
from golf_envs.core.masks import write_eight
from golf_envs.core.records import Int8, Int16, Int64, dtype_of
from golf_envs.core.streams import below, branch, episode_key
from golf_envs.games.golf.rules import rules
from golf_envs.games.golf.rules.observation import write_observation
from golf_envs.games.golf.rules.state import PACK, STOCK, TABLEAU, Hole


class Setting(TypedDict):
    rules: Int64
    holes: Int64
    players: Int64
    columns: Int64
    depth: Int64
    stock_size: Int64
    packs_a_hole: Int64
    cycle: Int64  # The episodes that play the listed deals through, or 0 to pick them at random.
    shuffle_stock: bool
    stock_bonus: bool
    pays_wins: bool  # Solo: a cleared hole, not each card. Match: holes, not totals.


class RoundState(Header):
    holes_cleared: Int8
    legal: Int16  # `legal_actions`, kept because every step needs it twice.
    earlier_score: Int16
    hole: Hole


SETTING, ROUND = dtype_of(Setting), dtype_of(RoundState)


@compiled(inline=False)
def deal_hole(
    hole: Hole, state: Header, setting: Setting, packs: np.ndarray, holes_left: int, pack: int
) -> None:
    """Shuffle, or take one of the listed deals if there are any. A solo game has only pack 0."""
    number = setting["holes"] - 1 - holes_left
    key = _pack_key(state["key"], number, pack)
    if len(packs) == 0:
        rules.shuffle_pack(hole, key)
    else:
        chosen = below(key, 0, len(packs))
        if setting["cycle"] and _is_as_dealt(state):
            earlier_holes = state["episode"] % setting["cycle"] * setting["holes"] + number
            chosen = np.int64((earlier_holes * setting["packs_a_hole"] + pack) % len(packs))
        for place in range(PACK):
            hole["cards"][place] = packs[chosen, place]
    rules.lay_out(hole)
    if setting["columns"] * setting["depth"] + setting["stock_size"] < TABLEAU + STOCK:
        rules.cut_down(hole, setting["columns"], setting["depth"], setting["stock_size"])
    if setting["shuffle_stock"] and len(packs):
        rules.shuffle_stock(hole, key)
    hole["view"]["holes_left"] = holes_left


@compiled
def _is_as_dealt(state: Header) -> bool:
    """An imagined or resampled state must not know its place in a list of deals."""
    return state["episode"] >= 0 and state["key"] == episode_key(state["seed"], state["episode"])


@compiled
def _pack_key(key: np.uint64, hole_number: int, pack: int) -> np.uint64:
    key = branch(key, hole_number)
    return branch(key, pack) if pack else key


@kernel
def shuffle_first_stocks(keys: np.ndarray, holes: np.ndarray, pack: int) -> None:
    """Shuffle the stock of each episode's first hole, as dealing it from a list would."""
    for row in range(len(keys)):
        rules.shuffle_stock(holes[row], _pack_key(keys[row], 0, pack))


@compiled
def start(state: RoundState, setting: Setting, packs: np.ndarray) -> None:
    """Begin the episode that the state's seed and episode number name."""
    state["key"] = episode_key(state["seed"], state["episode"])
    state["moves"] = state["earlier_score"] = state["holes_cleared"] = 0
    state["over"] = state["illegal"] = False
    _start_hole(state, setting, packs, setting["holes"] - 1)


@compiled
def _start_hole(state: RoundState, setting: Setting, packs: np.ndarray, holes_left: int) -> None:
    hole = state["hole"]
    deal_hole(hole, state, setting, packs, holes_left, 0)
    state["legal"] = rules.legal_actions(hole["view"], setting["rules"])


@compiled
def step(state: RoundState, setting: Setting, packs: np.ndarray, action: int) -> float:
    """Play an action and return its reward."""
    hole = state["hole"]
    holes_left = hole["view"]["holes_left"]
    state["moves"] += 1
    if not state["legal"] >> action & 1:
        state["earlier_score"] += setting["columns"] * setting["depth"] * holes_left
        state["legal"] = 0
        state["over"] = state["illegal"] = True
        return 0.0
    before = int(hole["cards_left"])
    rules.play(hole, action)
    after = rules.score(hole, setting["stock_bonus"])
    cleared = hole["cards_left"] == 0
    state["legal"] = rules.legal_actions(hole["view"], setting["rules"])
    if state["legal"] == 0:
        state["holes_cleared"] += cleared
        if holes_left == 0:
            state["over"] = True
        else:
            state["earlier_score"] += after
            _start_hole(state, setting, packs, holes_left - 1)
    return float(int(cleared) if setting["pays_wins"] else before - after)


@compiled
def total_score(state: RoundState, setting: Setting) -> int:
    """The finished holes, plus what the hole in play would score if it ended now."""
    return state["earlier_score"] + rules.score(state["hole"], setting["stock_bonus"])


@compiled
def succeeded(state: RoundState, setting: Setting) -> bool:
    return state["holes_cleared"] == setting["holes"]


@kernel
def start_all(states: np.ndarray, settings: np.ndarray, packs: np.ndarray) -> None:
    for row in range(len(states)):
        start(states[row], settings[0], packs)


@kernel
def step_all(
    states: np.ndarray,
    settings: np.ndarray,
    packs: np.ndarray,
    actions: np.ndarray,
    rewards: np.ndarray,
) -> None:
    for row in range(len(states)):
        if not states[row]["over"]:
            rewards[row, 0] = step(states[row], settings[0], packs, actions[row])


@kernel
def observe_all(states: np.ndarray, observations: np.ndarray, masks: np.ndarray) -> None:
    for row in range(len(states)):
        write_observation(states[row]["hole"], observations[row])
        write_eight(states[row]["legal"], masks[row])


@kernel
def results_all(
    states: np.ndarray, settings: np.ndarray, scores: np.ndarray, successes: np.ndarray
) -> None:
    for row in range(len(states)):
        scores[row, 0] = total_score(states[row], settings[0])
        successes[row, 0] = succeeded(states[row], settings[0])
