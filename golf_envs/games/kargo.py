"""Kargo."""

from golf_envs.games.description import GameDescription

_V1: dict[str, object] = {"draw": "no_stalling"}
_MINI = _V1 | {
    "holes": 1,
    "course": [100],
    "hand_size": 4,
    "cards": {
        "format": 1,
        "clubs": {"niblick": [30, 40, 50, 50, 50]},
        "cards": {"putt": 4, "lost ball": 1},
    },
    "recall": "history",
}
_ANY_HOLE = {"holes": 1, "course": "random", "first_hole": "random"}

KARGO = GameDescription(
    name="kargo",
    title="Kargo",
    game_class="golf_envs.kargo.game:Kargo",
    family="kargo",
    file_options=("cards", "course"),
    picture="golf_envs.render.kargo.picture:table_picture",
    gymnasium_ids={"Kargo-v0": {}, "Kargo-v1": _V1, "KargoMini-v0": _MINI},
    pettingzoo_ids={
        "golf_envs/kargo-v0": {},
        "golf_envs/kargo-v1": _V1,
        "golf_envs/kargo_mini-v0": _MINI,
    },
    env_classes={
        "single": "golf_envs.envs.single:KargoEnv",
        "vector": "golf_envs.envs.vector:KargoVectorEnv",
        "aec": "golf_envs.envs.aec:KargoAEC",
    },
    engine="golf_envs.envs.kargo_engine:KargoEngine",
    chance="golf_envs.kargo.chance:KargoChance",
    agent_kinds={
        "passive": "golf_envs.agents.kargo.heuristics:Passive",
        "greedy": "golf_envs.agents.kargo.heuristics:Greedy",
        "heuristic": "golf_envs.agents.kargo.heuristics:Heuristic",
        "ismcts": "golf_envs.agents.kargo.search:Ismcts",
        "table": "golf_envs.agents.kargo.table:TablePolicy",
    },
    networks={"routes": "golf_envs.agents.kargo.routes_network:Routes"},
    trained_for=("players", "partners", "scoring", "cards", "draw", "hand_size"),
    later_options={"draw": "free", "hand_size": None},
    baselines=("random", "greedy", "heuristic"),
    baseline="heuristic",
    default_opponent="heuristic",
    style_counter="golf_envs.evaluation.kargo.style:StyleCounter",
    benchmark_options=_ANY_HOLE,
    drive_options=_ANY_HOLE | {"holes": 3},
    all_deals="golf_envs.kargo.deals:all_deals",
    position_story="golf_envs.kargo.story:position_story",
    response_config="kargo_response",
)
