"""An OpenSpiel game over our engine. Chance deals each hole, and picks each card that is drawn."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pyspiel

from golf_envs.core.game import Game
from golf_envs.games.registry import plugin_of, with_options

CHANCE, TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)
NO_CARD = -1

Outcomes = Sequence[tuple[int, float]]


class Node(NamedTuple):
    """All of a state. It never changes, so clones share it."""

    record: bytes
    rewards: tuple[float, ...]
    returns: tuple[float, ...]
    memories: tuple[str, ...]
    """What each player has seen."""
    finished: tuple[bytes, ...] = ()
    """The record at the end of each earlier hole."""
    dealt: tuple[int, ...] | None = ()
    """Chance's choices so far, while a hole is being dealt. If None, chance can only draw."""
    player: int = CHANCE
    actions: tuple[int, ...] = ()
    chances: tuple[float, ...] = ()

    def __deepcopy__(self, memo: dict) -> Self:
        return self


def game_type(name: str, title: str, parameters: Mapping[str, Any], **facts: Any) -> Any:
    return pyspiel.GameType(
        short_name=name,
        long_name=title,
        dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
        chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=dict(parameters),
        **facts,
    )


class SpielGame(pyspiel.Game):
    def __init__(
        self, game: Game, recall: str, kind: Any, parameters: Mapping[str, Any], **limits: Any
    ) -> None:
        """`recall` is that of an information state."""
        actions, players = len(game.action_names), game.players
        info = pyspiel.GameInfo(num_distinct_actions=actions, num_players=players, **limits)
        super().__init__(kind, info, dict(parameters))
        self.game = with_options(game, {"observation": "codes", "recall": recall})
        """Named as an env's is, so that `make_agent` and `evaluate` take this for an env."""
        self._plain = with_options(self.game, {"recall": "counts"})
        self._chance = plugin_of(self.game).chance(self.game)
        nothing = (0.0,) * players
        names = tuple(f"player {player}" for player in range(players))
        self.root = self._dealing(Node(game.start(0, 0).tobytes(), nothing, nothing, names))

    def __reduce__(self) -> tuple[type, tuple]:
        """OpenSpiel's own pickling leaves out all that `__init__` sets."""
        return type(self), (self.get_parameters(),)

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "Observer | None":
        """None, as OpenSpiel expects, for any view but that of one player."""
        if isinstance(iig_obs_type, dict):  # OpenSpiel's default observer passes `params` alone.
            iig_obs_type, params = None, iig_obs_type
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        own_view = kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        if params:
            raise ValueError("an observer shows what one player sees, and takes no parameters")
        return Observer(self, kind.perfect_recall) if own_view else None

    def states(self, record: bytes) -> np.ndarray:
        return np.frombuffer(bytearray(record), self.game.record)

    def child(self, node: Node, action: int) -> Node:
        if action not in node.actions:
            raise ValueError(f"action {action} is not one of the legal {list(node.actions)}")
        if node.dealt is not None:
            return self._dealing(node._replace(dealt=(*node.dealt, action)))
        states = self.states(node.record)
        if node.player == CHANCE:
            self._chance.force_draws(states, np.array([action]))
            return self._moved(node, states, self._chance.draw_action, action)
        if action == self._chance.draw_action:
            chances = self._chance.draw_chances(states)[0]
            if cards := tuple(chances.nonzero()[0].tolist()):
                node = node._replace(rewards=self.root.rewards, player=CHANCE, actions=cards)
                return node._replace(chances=tuple(chances[chances > 0].tolist()))
        return self._moved(node, states, action, NO_CARD)

    def _dealing(self, node: Node) -> Node:
        if outcomes := self.deal_chances(node):
            actions, chances = zip(*outcomes, strict=True)
            return node._replace(player=CHANCE, actions=actions, chances=chances)
        states = self.deal(node)
        return self.to_move(node, states, self.seen_of_deal(states))

    def _moved(self, node: Node, states: np.ndarray, action: int, card: int) -> Node:
        game, before, seen = self.game, states.tobytes(), self.seen_of_move(states, action, card)
        rewards = game.step(states, np.array([action]))[0]
        node = node._replace(
            rewards=tuple(rewards.tolist()), returns=tuple((rewards + node.returns).tolist())
        )
        node = self.to_move(node, states, seen)
        if game.holes > 1 and game.holes - game.holes_left(states)[0] > len(node.finished) + 1:
            finished = (*node.finished, game.finished_hole(self.states(before), action).tobytes())
            return self._dealing(node._replace(finished=finished, dealt=()))
        return node

    def to_move(self, node: Node, states: np.ndarray, seen: Sequence[str]) -> Node:
        state = states[0]
        return node._replace(
            record=states.tobytes(),
            memories=tuple(map(str.__add__, node.memories, seen)),
            dealt=None,
            player=TERMINAL if state["over"] else int(state["to_move"]),
            actions=tuple(self._plain.observe(states)[1][0].nonzero()[0].tolist()),
            chances=(),
        )

    @abstractmethod
    def deal_chances(self, node: Node) -> Outcomes:
        """Chance's next choice in the deal, or none if the deal is complete."""

    @abstractmethod
    def deal(self, node: Node) -> np.ndarray:
        """The state that a complete deal gives."""

    @abstractmethod
    def outcome_name(self, node: Node, outcome: int) -> str: ...

    def seen_of_deal(self, states: np.ndarray) -> Sequence[str]:
        """What each player adds to his memory."""
        return [""] * self.game.players

    def seen_of_move(self, before: np.ndarray, action: int, card: int) -> Sequence[str]:
        return [""] * self.game.players

    @abstractmethod
    def view_text(self, node: Node, player: int, perfect_recall: bool) -> str: ...

    @abstractmethod
    def resampled(self, state: "SpielState", player: int, generator: np.random.Generator) -> Any:
        """A state that the player cannot tell from this one, with the rest chosen at random."""

    @abstractmethod
    def imagined(self, observation: np.ndarray, generator: np.random.Generator) -> "SpielState":
        """Likewise, from what `game` shows the player who is to move."""


class SpielState(pyspiel.State):
    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self.node = game.root

    def current_player(self) -> int:
        return self.node.player

    def is_terminal(self) -> bool:
        return self.node.player == TERMINAL

    def _legal_actions(self, player: int) -> list[int]:
        return list(self.node.actions)

    def chance_outcomes(self) -> Outcomes:
        return list(zip(self.node.actions, self.node.chances, strict=True))

    def _apply_action(self, action: int) -> None:
        self.node = self.get_game().child(self.node, action)

    def _action_to_string(self, player: int, action: int) -> str:
        spiel = self.get_game()
        if player == CHANCE:
            return spiel.outcome_name(self.node, action)
        return spiel.game.action_names[action]

    def rewards(self) -> list[float]:
        """A hole's last reward waits out the next deal: OpenSpiel reads none at a chance node."""
        node = self.node
        return list(node.rewards) if node.dealt is None else [0.0] * len(node.rewards)

    def returns(self) -> list[float]:
        node = self.node
        if node.dealt is None:
            return list(node.returns)
        return np.subtract(node.returns, node.rewards).tolist()

    def resample_from_infostate(self, player_id: int, probability_sampler: Any) -> "SpielState":
        generator = np.random.default_rng(int(probability_sampler() * 2**53))
        return self.get_game().resampled(self, player_id, generator)

    def __str__(self) -> str:
        node, spiel = self.node, self.get_game()
        lines = [spiel.view_text(node, player, True) for player in range(spiel.game.players)]
        if node.player == CHANCE:
            lines.append("drawing" if node.dealt is None else f"dealing {list(node.dealt)}")
        if node.finished:  # Algorithms such as value iteration take equal strings for one state.
            lines.append(f"hole {len(node.finished) + 1}, returns {list(node.returns)}")
        return "\n".join(lines)


class Observer:
    """The tensor is our `observation="floats"`, and `dict` names its fields."""

    def __init__(self, spiel: SpielGame, perfect_recall: bool) -> None:
        recall = spiel.game.form.recall if perfect_recall else "counts"
        self._view = with_options(spiel.game, {"observation": "floats", "recall": recall})
        self._perfect_recall, layout = perfect_recall, self._view.layout
        self.tensor = np.zeros(layout.float_size, np.float32)
        self.dict = {name: self.tensor[span] for name, span in layout.float_slices.items()}

    def set_from(self, state: SpielState, player: int) -> None:
        if state.node.dealt is None:
            states = state.get_game().states(state.node.record)
            self.tensor[:] = self._view.observe(states, player)[0][0]
        else:
            self.tensor[:] = 0

    def string_from(self, state: SpielState, player: int) -> str:
        return state.get_game().view_text(state.node, player, self._perfect_recall)
