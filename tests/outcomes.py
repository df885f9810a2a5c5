"""An agent's results deal by deal, which a report only sums up."""

from types import SimpleNamespace

from golf_envs.evaluation.matches.playing import one_a_side, play_rotations


def play_deals(game, agent, seed, episodes, opponents=()):
    lineup = [agent, *one_a_side(game, opponents)]
    own = play_rotations(game, lineup, seed, range(episodes)).results[..., 0]
    return SimpleNamespace(values=own["value"].mean(axis=1), wins=own["won"].mean(axis=1))
