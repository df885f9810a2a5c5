"""Kargo."""

from golf_envs.games.description import GameDescription

_V1 = {"draw": "no_stalling"}
_ANY_HOLE = {"holes": 1, "course": "random", "first_hole": "random"}

KARGO = GameDescription(
    name="kargo",
    title="Kargo",
    game_class="golf_envs.kargo.game:Kargo",
    family="kargo",
    file_options=("cards", "course"),
    picture="golf_envs.render.kargo.picture:table_picture",
    gymnasium_ids={"Kargo-v0": {}, "Kargo-v1": _V1},
    pettingzoo_ids={"golf_envs/kargo-v0": {}, "golf_envs/kargo-v1": _V1},
    env_classes={
        "single": "golf_envs.envs.single:KargoEnv",
        "vector": "golf_envs.envs.vector:KargoVectorEnv",
        "aec": "golf_envs.envs.aec:KargoAEC",
    },
    engine="golf_envs.envs.kargo_engine:KargoEngine",
    agent_kinds={
        "greedy": "golf_envs.agents.kargo.heuristics:Greedy",
        "heuristic": "golf_envs.agents.kargo.heuristics:Heuristic",
        "ismcts": "golf_envs.agents.kargo.search:Ismcts",
    },
    networks={"routes": "golf_envs.agents.kargo.routes_network:Routes"},
    trained_for=("players", "partners", "scoring", "cards", "draw", "hand_size"),
    later_options={"draw": "free", "hand_size": None},
    baselines=("random", "greedy", "heuristic"),
    baseline="heuristic",
    default_opponent="heuristic",
    benchmark_options=_ANY_HOLE,
    drive_options=_ANY_HOLE | {"holes": 3},
)
