"""Playing many games at once, in this process."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from golf_envs.agents.answers import batch_limit
from golf_envs.agents.base import Agent
from golf_envs.agents.seated import SeatedAgent
from golf_envs.core.checks import whole_number
from golf_envs.core.game import Game, take, whole
from golf_envs.core.streams import MAX_SEED
from golf_envs.evaluation.matches.faults import FAULTS_KEPT, Fault, replay_fault
from golf_envs.games.registry import plugin_of

BATCH_SIZE = 2048
MAX_EPISODES = 10**9

Watch = Callable[[np.ndarray, np.ndarray], None]

RESULT = np.dtype(
    [
        ("value", np.float64),  # The game's metric: its score, or the reward a hole.
        ("score", np.int32),
        ("won", np.bool_),
        ("forfeit", np.bool_),  # This seat raised, or chose an illegal move.
    ]
)


def style_measures(game: Game) -> Mapping[str, bool]:
    """The game's measures of how it was played, and whether each is a share of the holes."""
    counter = plugin_of(game).style_counter()
    return counter.is_share if counter else {}


def result_record(game: Game) -> np.dtype:
    return np.dtype([*RESULT.descr, *((name, np.float64) for name in style_measures(game))])


def value_span(game: Game) -> float:
    """About how far apart two games' values can lie, judged by the worst, which is a forfeit."""
    states = game.start(0, 0)
    rewards = game.step(states, np.array([len(game.action_names)], np.int64))
    if plugin_of(game).metric == "score":
        return float(game.results(states)[0].max())
    return 2 * max(float(np.abs(rewards).max()) / game.holes, 1.0)


def side_count(game: Game) -> int:
    return len(set(game.sides))


@dataclass
class Played:
    """Finished games."""

    results: np.ndarray
    """`RESULT` records: one row a game, one column a side."""
    decisions: np.ndarray
    seconds: np.ndarray
    """CPU time spent choosing. Like `decisions`, it has an entry for each agent."""
    faults: list[Fault]
    cold: bool = False
    """These were the agent's first games in its process, so `seconds` includes loading code."""


@dataclass
class Outcomes:
    """How one agent did on each deal, averaged over the seats that it took."""

    values: np.ndarray
    wins: np.ndarray
    illegal: int
    """The games that it forfeited."""


def play_deals(
    game: Game, agent: Agent, seed: int, episodes: int, opponents: Sequence[Agent] = ()
) -> Outcomes:
    """Play the first `episodes` deals of an env seed. `opponents` is one for all, or one a side."""
    deals = range(whole_number("episodes", episodes, 1, MAX_EPISODES))
    lineup = [agent, *one_a_side(game, opponents)]
    own = play_rotations(game, lineup, seed, deals).results[..., 0]
    return Outcomes(own["value"].mean(axis=1), own["won"].mean(axis=1), int(own["forfeit"].sum()))


def one_a_side(game: Game, opponents: Sequence) -> list:
    others = side_count(game) - 1
    if len(opponents) not in (1, others):
        raise ValueError(
            f"this game has {others} other sides, so give one opponent for all or one for each, "
            f"not {len(opponents)}"
        )
    return list(opponents) * others if len(opponents) == 1 else list(opponents)


def play_rotations(
    game: Game,
    lineup: Sequence[Agent],
    seed: int,
    deals: range,
    batch_size: int = BATCH_SIZE,
    seat: int | None = None,
) -> Played:
    """Play each deal once for each place that the lineup's first agent can take, or in one seat.

    The lineup goes left, with an agent for each side or for each seat. The results have the shape
    (deal, rotation, side), with the first agent's side first.
    """
    size, sides = len(lineup), side_count(game)
    firsts = np.arange(size) if seat is None else np.array([seat])
    # An agent that fills several places is asked once a step, not once a place.
    agents = np.array([lineup.index(agent) for agent in lineup])
    seating = np.tile(agents[(np.arange(size) - firsts[:, None]) % size], (len(deals), 1))
    episodes = np.arange(deals.start, deals.stop).repeat(len(firsts))
    played = play_games(game, lineup, seating, seed, episodes, batch_size)
    by_side = played.results.reshape(len(deals), len(firsts), sides)
    going_left = (np.take(game.sides, firsts)[:, None] + np.arange(sides)) % sides
    played.results = np.take_along_axis(by_side, going_left[None], axis=2)
    return played


def play_games(
    game: Game,
    agents: Sequence[Agent],
    seating: np.ndarray,
    seed: int,
    episodes: np.ndarray,
    batch_size: int = BATCH_SIZE,
    watch: Watch | None = None,
) -> Played:
    """Play one game for each episode number.

    `seating` has an index into `agents` for each game, and each of its sides or else its seats.
    An agent that raises, or chooses an illegal move, forfeits that game.
    `watch` is shown each batch of states, with the actions that are about to be played.
    """
    whole_number("seed", seed, 0, MAX_SEED)
    size = min(batch_size, *map(batch_limit, agents))
    results = np.zeros((len(episodes), side_count(game)), result_record(game))
    played = Played(results, np.zeros(len(agents), int), np.zeros(len(agents)), [])
    for first in range(0, len(episodes), size):
        rows = slice(first, first + size)
        batch = _Batch(game, agents, seating[rows], played)
        played.results[rows] = batch.play(seed, episodes[rows], watch)
    return played


class _Batch:
    """Games played in step, dropping out as they end."""

    def __init__(
        self, game: Game, agents: Sequence[Agent], seating: np.ndarray, played: Played
    ) -> None:
        self.game, self.agents, self.played = game, agents, played
        self.present = {
            mover: SeatedAgent(agents[mover], game, len(seating)) for mover in np.unique(seating)
        }
        self.seated = seating if seating.shape[1] == game.players else seating[:, game.sides]
        counter = plugin_of(game).style_counter()
        self.style = counter(game, len(seating)) if counter else None
        self.history: list[tuple[np.ndarray, np.ndarray]] = []
        self.bad_answers: dict[int, int | BaseException] = {}

    def play(self, seed: int, episodes: np.ndarray, watch: Watch | None) -> np.ndarray:
        game = self.game
        states, rows = game.start(seed, episodes), np.arange(len(episodes))
        running = np.zeros((len(rows), game.players))
        ends: list[tuple[np.ndarray, ...]] = []
        while len(rows):
            actions = self._actions(states, rows)
            self.history.append((rows, actions))
            if watch:
                watch(states, actions)
            running += self._step(states, rows, actions)
            if (over := states["over"]).any():
                ends.append((rows[over], whole(states)[over], running[over]))
                live = np.flatnonzero(~over)
                states, rows, running = take(states, live), rows[live], running.take(live, axis=0)
        ended, finals, rewards = map(np.concatenate, zip(*ends, strict=True))
        order = ended.argsort()
        finals = finals[order].view(game.record)
        self._note_faults(finals)
        for mover, seated in self.present.items():
            self.played.seconds[mover] += seated.seconds
        return self._results(finals, rewards[order])

    def _step(self, states: np.ndarray, rows: np.ndarray, actions: np.ndarray) -> np.ndarray:
        if self.style:
            return self.style.step(states, rows, actions)
        return self.game.step(states, actions)

    def _actions(self, states: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if len(self.present) == 1:
            return self._ask(next(iter(self.present)), states, rows)
        actions = np.empty(len(rows), np.int64)
        movers = self.seated[rows, states["to_move"]]
        for mover in self.present:
            if len(own := np.flatnonzero(movers == mover)):
                actions[own] = self._ask(mover, take(states, own), rows[own])
        return actions

    def _ask(self, mover: int, states: np.ndarray, rows: np.ndarray) -> np.ndarray:
        try:
            actions, masks = self.present[mover].act(states, rows)
            self.played.decisions[mover] += len(rows)
        except (Exception, SystemExit) as error:
            if len(rows) > 1:
                return self._ask_singly(mover, states, rows, error)
            self.bad_answers[int(rows[0])] = error
            return np.array([self._forfeiting(states)])
        # The engine checks the mask, but trusts an action to be in range.
        for index in np.flatnonzero(actions.view(np.uint64) >= masks.shape[1]):
            self.bad_answers[int(rows[index])] = int(actions[index])
            actions[index] = self._forfeiting(states[index:][:1])
        return actions

    def _ask_singly(
        self, mover: int, states: np.ndarray, rows: np.ndarray, error: BaseException
    ) -> np.ndarray:
        """Find the games that an agent fails in, and let the others go on."""
        known, singles = len(self.bad_answers), zip(states[:, None], rows[:, None], strict=True)
        actions = np.concatenate([self._ask(mover, *single) for single in singles])
        if len(self.bad_answers) == known:  # The error must still be heard of.
            self.bad_answers[int(rows[0])] = error
            error.add_note(
                f"in a batch of {len(rows)} games that began with this one, "
                "but not when asked again; a batch size of 1 will find the game"
            )
            actions[0] = self._forfeiting(states[:1])
        return actions

    def _forfeiting(self, state: np.ndarray) -> int:
        """An illegal action. Where all are legal, games refuse the next number."""
        return int(np.append(self.game.observe(state)[1], 0).argmin())

    def _results(self, finals: np.ndarray, rewards: np.ndarray) -> np.ndarray:
        game, sides = self.game, side_count(self.game)
        first_seats = [game.sides.index(side) for side in range(sides)]
        scores, wins = game.results(finals)
        values = scores if plugin_of(game).metric == "score" else rewards / game.holes
        movers = np.take(game.sides, finals["to_move"], mode="clip")
        results = np.empty((len(finals), sides), result_record(game))
        if self.style:
            for index, name in enumerate(self.style.is_share):
                results[name] = self.style.totals[..., index] / game.holes
        # Rounded, so that sums of thirds that should be equal are.
        results["value"] = values[:, first_seats].round(12) + 0.0
        results["score"], results["won"] = scores[:, first_seats], wins[:, first_seats]
        results["forfeit"] = finals["illegal"][:, None] & (movers[:, None] == np.arange(sides))
        return results

    def _note_faults(self, finals: np.ndarray) -> None:
        faults = self.played.faults
        for row in np.flatnonzero(finals["illegal"]).tolist():
            name = self.agents[self.seated[row, finals["to_move"][row]]].name
            if sum(fault.agent == name for fault in faults) < FAULTS_KEPT:
                *actions, last = (
                    int(taken[rows == row][0]) for rows, taken in self.history if row in rows
                )
                seed, episode = int(finals["seed"][row]), int(finals["episode"][row])
                answer = self.bad_answers.get(row, last)
                faults.append(replay_fault(self.game, name, seed, episode, actions, answer))
