"""Golf as a match: each player has a pack, and they move in turn until all have finished a hole."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from golf_envs.core.game import MAX_HOLES, Header
from golf_envs.core.jit import compiled, kernel
from golf_envs.core.layout import Field, Layout
from golf_envs.core.masks import write_eight
from golf_envs.core.records import Int16s, dtype_of
from golf_envs.core.sides import forfeit_reward, match_play_reward, stroke_play_reward
from golf_envs.core.streams import episode_key
from golf_envs.games.golf.rules import rules
from golf_envs.games.golf.rules.observation import write_observation
from golf_envs.games.golf.rules.rounds import Setting, deal_hole
from golf_envs.games.golf.rules.state import OPEN_LAYOUT, STOCK, TABLEAU, Hole

MAX_PLAYERS = 8


class MatchState(Header):
    holes: Annotated[list[Hole], MAX_PLAYERS]
    hole_scores: Annotated[Int16s, MAX_PLAYERS]  # Of the last finished hole.
    totals: Annotated[Int16s, MAX_PLAYERS]  # Holes won, or cards, as the scoring has it.


MATCH = dtype_of(MatchState)


@compiled(inline=False)
def _start_hole(state: MatchState, setting: Setting, packs: np.ndarray, holes_left: int) -> None:
    for seat in range(setting["players"]):
        # Seat 0 gets the solo env's deal.
        pack = seat % setting["packs_a_hole"]
        deal_hole(state["holes"][seat], state, setting, packs, holes_left, pack)
    state["to_move"] = 0


@compiled
def _legal_actions(state: MatchState, setting: Setting, seat: int) -> int:
    return rules.legal_actions(state["holes"][seat]["view"], setting["rules"])


@compiled
def _step(
    state: MatchState, setting: Setting, packs: np.ndarray, action: int, rewards: np.ndarray
) -> bool:
    """Play an action, and say whether it ended the hole."""
    seat, players = int(state["to_move"]), setting["players"]
    holes_left = state["holes"][seat]["view"]["holes_left"]
    state["moves"] += 1
    if not _legal_actions(state, setting, seat) >> action & 1:
        _forfeit(state, setting, holes_left + 1, rewards)
        return True
    rules.play(state["holes"][seat], action)
    for later in range(1, players + 1):
        if _legal_actions(state, setting, (seat + later) % players):
            state["to_move"] = (seat + later) % players
            return False
    _pay(state, setting, rewards)
    if holes_left == 0:
        state["over"] = True
    else:
        _start_hole(state, setting, packs, holes_left - 1)
    return True


@compiled
def _pay(state: MatchState, setting: Setting, rewards: np.ndarray) -> None:
    scores, players = state["hole_scores"], setting["players"]
    for seat in range(players):
        scores[seat] = rules.score(state["holes"][seat], setting["stock_bonus"])
    for seat in range(players):
        if setting["pays_wins"]:
            rewards[seat] = match_play_reward(scores, players, seat)
            state["totals"][seat] += rewards[seat] > 0
        else:
            rewards[seat] = stroke_play_reward(scores, players, seat)
            state["totals"][seat] += scores[seat]


@compiled
def _forfeit(state: MatchState, setting: Setting, holes: int, rewards: np.ndarray) -> None:
    players, offender = setting["players"], state["to_move"]
    tableau = setting["columns"] * setting["depth"]
    lowest = -1 / (players - 1) if setting["pays_wins"] else -float(tableau + setting["stock_size"])
    for seat in range(players):
        rewards[seat] = forfeit_reward(lowest * holes, players, seat, offender)
    if not setting["pays_wins"]:
        state["totals"][offender] += tableau * holes
    state["over"] = state["illegal"] = True


@kernel
def start_all(states: np.ndarray, settings: np.ndarray, packs: np.ndarray) -> None:
    """Deal the first hole in states that are zero but for seed and episode."""
    for row in range(len(states)):
        state: MatchState = states[row]
        state["key"] = episode_key(state["seed"], state["episode"])
        _start_hole(state, settings[0], packs, settings[0]["holes"] - 1)


@kernel
def step_all(
    states: np.ndarray,
    settings: np.ndarray,
    packs: np.ndarray,
    actions: np.ndarray,
    rewards: np.ndarray,
) -> tuple[int, bool]:
    to_move, ended = 0, False
    for row in range(len(states)):
        state: MatchState = states[row]
        ended = not state["over"] and _step(state, settings[0], packs, actions[row], rewards[row])
        to_move = int(state["to_move"])
    return to_move, ended


@kernel
def observe_all(
    states: np.ndarray,
    settings: np.ndarray,
    seats: np.ndarray,
    observations: np.ndarray,
    masks: np.ndarray,
) -> None:
    for row in range(len(states)):
        state, seat = states[row], seats[row]
        write_observation(state["holes"][seat], observations[row])
        moving = seat == state["to_move"] and not state["over"]
        write_eight(_legal_actions(state, settings[0], seat) if moving else 0, masks[row])


_LOWEST_TOTAL = -STOCK * MAX_HOLES


def state_layout(players: int) -> Layout:
    """Each player's observation with the stock open, then the state of the match."""
    return Layout(
        [
            *(replace(field, shape=(players, *field.shape)) for field in OPEN_LAYOUT.fields),
            Field("to_move", (), players - 1, "the seat to move"),
            Field("totals", (players,), (TABLEAU + STOCK) * MAX_HOLES, "each score, plus 288"),
        ]
    )


@kernel
def _observe_holes(holes: np.ndarray, observations: np.ndarray) -> None:
    for seat in range(len(observations)):
        write_observation(holes[seat], observations[seat])


def all_seeing(states: np.ndarray, players: int) -> np.ndarray:
    tables = np.empty((players, OPEN_LAYOUT.size), np.int16)
    _observe_holes(states[0]["holes"], tables)
    fields = [tables[:, span].ravel() for span in OPEN_LAYOUT.slices.values()]
    totals = states[0]["totals"][:players] - _LOWEST_TOTAL
    return np.concatenate([*fields, states["to_move"], totals], dtype=np.int16)
