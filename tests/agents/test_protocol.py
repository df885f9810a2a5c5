"""What `act` promises, for the fast agents of both games and for users' own."""

import numpy as np
import pytest
from scipy import stats

from golf_envs import make_agent
from golf_envs.core.game import take
from golf_envs.games.golf.rules.game import Golf
from golf_envs.games.kargo.rules.game import Kargo
from tests.tables import KARGO_FORMATS, label, random_actions

GOLF_AGENTS = ["random", "greedy", "longest_run", "king_aware"]
KARGO_AGENTS = ["random", "greedy", "heuristic", "ismcts@budget=20"]
every_agent = pytest.mark.parametrize(
    ("make", "name"),
    [*((Golf, name) for name in GOLF_AGENTS), *((Kargo, name) for name in KARGO_AGENTS)],
    ids=label,
)


def positions(game, count=8):
    """Observations and masks from all through some random games."""
    states, generator, seen = game.start(0, np.arange(count)), np.random.default_rng(0), []
    while len(states):
        seen.append(game.observe(states))
        game.step(states, random_actions(seen[-1][1], generator))
        states = take(states, ~states["over"])
    return tuple(map(np.concatenate, zip(*seen, strict=True)))


def are_legal(actions, masks):
    return masks[np.arange(len(masks)), actions].all()


@every_agent
def test_keys_fix_the_choice_however_the_rows_are_batched(make, name):
    game = make(holes=1)
    observations, masks = positions(game)
    agent, keys = make_agent(name, game), np.arange(len(masks)) * 7919
    actions = agent.act(observations, masks, keys)
    assert actions.dtype == np.int64
    assert are_legal(actions, masks)
    other = make_agent(name, game, seed=5)
    assert (other.act(observations[::-1], masks[::-1], keys[::-1]) == actions[::-1]).all()
    for row in range(0, len(masks), 9):
        alone = other.act(observations[row].astype(np.float32), masks[row] == 1, int(keys[row]))
        assert (type(alone), alone) == (int, actions[row])
    assert agent.act(observations[:0], masks[:0]).shape == (0,)


def test_without_keys_the_seed_fixes_the_choices():
    seen = positions(Golf())
    first, again, other = (make_agent("random", Golf(), seed).act(*seen) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_random_picks_each_legal_action_equally_often():
    game = Kargo(holes=1)
    observations, masks = (values[:1].repeat(6000, axis=0) for values in positions(game))
    actions = make_agent("random", game).act(observations, masks, np.arange(6000))
    chosen, counts = np.unique(actions, return_counts=True)
    assert chosen.tolist() == np.flatnonzero(masks[0]).tolist()
    assert stats.chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize("options", KARGO_FORMATS, ids=label)
def test_kargos_agents_keep_to_the_mask_in_every_format(options):
    game = Kargo(holes=1, **options)
    observations, masks = positions(game, 4)
    narrowed = masks * (np.random.default_rng(0).random(masks.shape) < 0.5)
    narrowed[:, 0] = 1
    for name in KARGO_AGENTS:
        for allowed in (masks, narrowed):
            assert are_legal(make_agent(name, game).act(observations, allowed), allowed)


@pytest.mark.parametrize("name", ["greedy", "longest_run", "king_aware", "ppo"])
def test_golfs_agents_keep_to_a_narrowed_mask(name):
    game = Golf()
    observations, masks = positions(game, 8)
    narrowed = masks * (np.random.default_rng(0).random(masks.shape) < 0.5)
    rows = narrowed.any(axis=1)
    assert are_legal(make_agent(name, game).act(observations[rows], narrowed[rows]), narrowed[rows])


@every_agent
def test_bad_arguments_are_refused(make, name):
    game = make(holes=1)
    agent, (observations, masks) = make_agent(name, game), positions(game, 1)
    foreign, _ = positions((Kargo if make is Golf else Golf)(holes=1), 1)
    for arguments, error, message in [
        ((foreign[0], masks[0]), ValueError, "another game"),
        ((observations[0] + 999, masks[0]), ValueError, "which takes 0 to"),
        ((observations[0],), TypeError, "needs the action mask"),
        ((observations, masks[0]), ValueError, "expected a mask"),
        ((observations[0], masks[0, 1:]), ValueError, "expected a mask"),
        ((observations, masks, [1]), ValueError, "keys"),
        ((observations[0], masks[0], 0.5), TypeError, "keys"),
    ]:
        with pytest.raises(error, match=message):
            agent.act(*arguments)


@every_agent
def test_any_observation_in_the_space_is_played_or_refused(make, name):
    generator, played = np.random.default_rng(0), 0
    for options in KARGO_FORMATS[::4] if make is Kargo else [{"rules": "wrap"}] * 4:
        game = make(holes=1, **options)
        agent, (observations, masks) = make_agent(name, game), positions(game, 6)
        noise = generator.integers(game.layout.counts, size=observations.shape)
        mangled = np.where(generator.random(observations.shape) < 0.04, noise, observations)
        for observation, mask in zip(mangled, masks, strict=True):
            try:
                assert 0 <= agent.act(observation, mask) < len(mask)
                played += 1
            except ValueError as error:
                assert "is not a" in str(error)
    assert played > 50


def test_positions_that_would_keep_a_search_going_for_ever_are_refused():
    game = Kargo(holes=1)
    observations, masks = positions(game, 1)
    observations[0, game.layout.slices["lie"]] = 6  # Holed, and yet with no holing stroke.
    with pytest.raises(ValueError, match="not a Kargo position"):
        make_agent("ismcts", game).act(observations[0], masks[0])
    game = Golf()
    observations, masks = positions(game, 1)
    observations[0, :36] = [*[2, 3, 2, 3, 2] * 4, *[3, 2, 3, 2, 3] * 3, 1]
    with pytest.raises(ValueError, match="at most four cards of a rank"):
        make_agent("longest_run", game).act(observations[0], masks[0])


def test_a_users_function_gets_one_row_at_a_time_and_cannot_spoil_it():
    def vandal(observation, mask):
        action = mask.argmax()
        observation[:] = mask[:] = 0
        return np.uint64(action) if action % 2 else int(action)

    observations, masks = positions(Golf())
    agent = make_agent(vandal, Golf())
    assert (agent.act(observations, masks) == masks.argmax(axis=1)).all()
    assert observations.any(axis=1).all()
    assert agent.name == "vandal"


@pytest.mark.parametrize("answer", [None, 1.0, "draw", [1, 2], (np.array([1]), None)], ids=str)
def test_a_users_function_must_return_a_whole_number(answer):
    with pytest.raises(TypeError, match="must return one whole number"):
        make_agent(lambda observation, mask: answer, Golf()).act(*positions(Golf(), 1))


@pytest.mark.parametrize("code", ["exit(0)", "class mine:\n def __init__(self): exit(0)"])
def test_code_that_exits_as_it_is_opened_is_an_error(code, tmp_path):
    (tmp_path / "quits.py").write_text(f"from sys import exit\n{code}")
    with pytest.raises(ValueError, match=r"SystemExit|sys\.exit"):
        make_agent(f"{tmp_path}/quits.py:mine", Golf())


@pytest.mark.parametrize("folder", ["me@lab", "lr@rate=3", "a b,c", "x@y@z", "né:w"])
def test_any_path_can_hold_an_agent(folder, tmp_path):
    (home := tmp_path / folder).mkdir()
    (home / "mine.py").write_text("class Mine:\n def __init__(self, n=0): self.act = lambda *_: n")
    (home / "card.yaml").write_text("name: a\ngame: Kargo-v0\nkind: ismcts")
    assert make_agent(f"{home}/mine.py:Mine@n=3", Golf()).act(*positions(Golf()))[0] == 3
    assert make_agent(f"{home}/card.yaml@budget=7", Kargo()).budget == 7
    assert make_agent(home / "card.yaml", Kargo()).budget == 5000
