"""Golf solitaire."""

from golf_envs.games.description import GameDescription

GOLF = GameDescription(
    name="golf",
    title="Golf",
    game_class="golf_envs.solitaire.game:Golf",
    family="golf",
    for_several="golf_match",
    file_options=("deals",),
    picture="golf_envs.render.golf.picture:round_picture",
    gymnasium_ids={"GolfSolitaire-v0": {}},
    env_classes={
        "single": "golf_envs.envs.single:GolfEnv",
        "vector": "golf_envs.envs.vector:GolfVectorEnv",
    },
    engine="golf_envs.envs.golf_engine:GolfEngine",
    chance="golf_envs.solitaire.chance:GolfChance",
    agent_kinds={
        "greedy": "golf_envs.agents.golf.heuristics:Greedy",
        "longest_run": "golf_envs.agents.golf.heuristics:LongestRun",
        "king_aware": "golf_envs.agents.golf.heuristics:KingAware",
        "planner": "golf_envs.agents.golf.search:Planner",
        "optimal": "golf_envs.agents.golf.search:Optimal",
        "clairvoyant": "golf_envs.agents.golf.search:Clairvoyant",
    },
    networks={
        "runs": "golf_envs.agents.golf.runs_network:Runs",
        "forecast": "golf_envs.agents.golf.forecast_network:Forecast",
        "rank_forecast": "golf_envs.agents.golf.rank_forecast_network:RankForecast",
        "columns": "golf_envs.agents.golf.columns_network:Columns",
        "ranks": "golf_envs.agents.golf.ranks_network:Ranks",
    },
    trained_for=("rules",),
    every_top="golf_envs.solitaire.augmentation:sample_every_top",
    exact_demonstrations="golf_envs.evaluation.golf.teaching:exact_demonstrations",
    best_mean_score="golf_envs.evaluation.golf.teaching:best_mean_score",
    baselines=("random", "greedy", "longest_run", "king_aware"),
    baseline="longest_run",
    default_opponent=None,
    tasks={
        f"golf-{size}-v1": f"golf-{size}-validation-v1" for size in ("small", "medium", "solved")
    },
    metric="score",
    lower_is_better=True,
    listed_deal_options={"deal_order": "listed"},
    revealing_options={"open_stock": True},
    bound_agent="clairvoyant",
    play_bound="golf_envs.evaluation.golf.bound:play_best_lines",
    best_play="golf_envs.evaluation.golf.best_play:best_play",
    deal_notes="golf_envs.evaluation.golf.notes:deal_notes",
    most_moves=lambda game: game.holes * (game.size.tableau + game.size.stock_size),
    optimal_agent="optimal",
    optimum="golf_envs.evaluation.golf.best_play:mean_optimum",
    regret_task="golf_envs.evaluation.golf.regret:regret_task",
)
