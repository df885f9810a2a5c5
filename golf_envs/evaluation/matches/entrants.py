"""Who takes part: agents with their labels, training seeds and learning curves."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from golf_envs.agents.cards import AgentCard, shipped_cards
from golf_envs.agents.provenance import RUN_CARD, card_of_weights, read_card
from golf_envs.agents.specs import AgentSpec
from golf_envs.core.game import Form, Game
from golf_envs.evaluation.curves import LOG, VALIDATION, measured_in, read_column
from golf_envs.evaluation.matches.players import Player
from golf_envs.evaluation.results import Curve
from golf_envs.games.registry import GAMES, plugin_of

MAX_AGENTS = 64
CURVE_POINTS = 400

Entrants = dict[str, list[Player]]
"""For each label one player, or one for each training seed."""


def quick_agents(game: Game, trained: bool = True) -> list[str]:
    """The shipped agents that fit the game's options and need no long search."""
    cards = shipped_cards(game.name).values() if trained else ()
    networks = {card.name for card in cards if card.weights and not card.misfits(game)}
    return [*plugin_of(game).baselines, *sorted(networks)]


def own_card(spec: str | os.PathLike[str]) -> AgentCard | None:
    """The card in the file, run folder or folder of training seeds that a spec names."""
    path = next(iter(seed_folders(spec)), AgentSpec.parse(spec).path)
    path = path / RUN_CARD if path.is_dir() else path
    is_card = is_path(spec) and path.is_file() and not AgentSpec.parse(spec).is_sb3_model
    weights = AgentSpec.parse(spec).options.get("weights")
    return card_of_weights(path, read_card(path), weights)[1] if is_card else None


def games_shipping(spec: Any) -> list[str]:
    """The games that have a shipped agent of this name."""
    name = AgentSpec.parse(spec).reference.strip().lower() if isinstance(spec, str) else None
    return [game for game in GAMES if any(c.name == name for c in shipped_cards(game).values())]


def labelled(agents: Any, game: Game | None = None) -> dict[str, Any]:
    """One agent, a list or a dict, as a dict; None is the quick ones. Repeats are numbered."""
    agents = quick_agents(game) if agents is None and game else agents
    if isinstance(agents, Mapping):
        return {str(label): spec for label, spec in agents.items()}
    named: dict[str, Any] = {}
    for spec in agents if isinstance(agents, list | tuple) else [agents]:
        label = first = _label_of(spec)
        copies = 1
        while label in named:
            copies += 1
            label = f"{first} ({copies})"
        named[label] = spec
    return named


def _label_of(spec: Any) -> str:
    if isinstance(spec, str | os.PathLike):
        return os.fspath(spec)
    return str(getattr(spec, "name", getattr(spec, "__name__", type(spec).__name__)))


def open_entrants(agents: Mapping[str, Any], game: Game) -> Entrants:
    if not 1 <= len(agents) <= MAX_AGENTS:
        raise ValueError(f"give from 1 to {MAX_AGENTS} agents, not {len(agents)}")
    return {label: _players(label, spec, game) for label, spec in agents.items()}


def _players(label: str, spec: Any, game: Game) -> list[Player]:
    if runs := seed_folders(spec):
        options = AgentSpec.parse(spec).suffix
        return [Player(f"{label}/{run.name}", f"{run}{options}", game) for run in runs]
    if isinstance(spec, list | tuple) and spec:
        return [
            each
            for index, run in enumerate(spec)
            for each in _players(f"{label}/{index}", run, game)
        ]
    return [Player(label, spec, game)]


def is_path(spec: Any) -> bool:
    """A shipped agent's name comes before a folder that happens to share it."""
    return isinstance(spec, str | os.PathLike) and not games_shipping(spec)


def seed_folders(spec: Any) -> list[Path]:
    """The runs `seed-0`, `seed-1`, ... inside the folder that a spec names."""
    if not is_path(spec):
        return []
    found = AgentSpec.parse(spec).path.glob("seed-*")
    # Plain names only: each is read as a spec again, where others could name code or options.
    runs = [run for run in found if run.is_dir() and re.fullmatch(r"[\w-]+", run.name)]
    return sorted(runs, key=lambda run: (len(run.name), run.name))


def described(entrants: Entrants, game: Game) -> dict[str, Any]:
    """A report's `forms` and `given`. Training seeds are named apart only where they differ."""
    about: dict[str, dict[str, Any]] = {"forms": {}, "given": {}}
    for label, players in entrants.items():
        alike = len({(player.form, player.given) for player in players}) == 1
        for player in players:
            name = label if alike else player.label
            if player.form != Form() or game.form != Form():
                about["forms"][name] = player.form._asdict()
            if player.given:
                about["given"][name] = player.given
    return about


def learning_curves(entrants: Entrants) -> list[Curve]:
    """One for each run folder. Two say the same in `measured` only if they measured the same."""
    curves, captions = [], dict[str, str]()
    for label, players in entrants.items():
        for spec in (AgentSpec.parse(each.spec) for each in players if is_path(each.spec)):
            weights = spec.options.get("weights")
            log = (Path(weights).parent if weights else spec.path) / LOG
            with suppress(ValueError):  # A missing or damaged log costs a chart, and no more.
                points, _ = read_column(log, "steps", VALIDATION)
                measured = measured_in(log, VALIDATION)
                if repr(measured) not in captions:
                    caption = measured.caption if measured else ""
                    taken = caption in captions.values()
                    captions[repr(measured)] = caption + f" (as for {label})" * taken
                points = points[:: -(len(points) // CURVE_POINTS + 1)][::-1]
                curves.append(Curve(agent=label, points=points, measured=captions[repr(measured)]))
    return curves
