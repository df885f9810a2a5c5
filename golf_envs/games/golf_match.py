"""Golf for several players, each with a pack. Golf's agents play it."""

from golf_envs.games.description import GameDescription
from golf_envs.games.golf import GOLF

GOLF_MATCH = GameDescription(
    name="golf_match",
    title="Golf match",
    game_class="golf_envs.solitaire.game:GolfMatch",
    family=GOLF.family,
    file_options=GOLF.file_options,
    picture="golf_envs.render.golf.picture:match_picture",
    pettingzoo_ids={"golf_envs/golf_match-v0": {}},
    env_classes={"aec": "golf_envs.envs.aec:GolfMatchAEC"},
    chance="golf_envs.solitaire.chance:GolfMatchChance",
    baselines=GOLF.baselines,
    baseline=GOLF.baseline,
    default_opponent=GOLF.baseline,
    listed_deal_options=GOLF.listed_deal_options,
    drive_options={"holes": 3, "scoring": "holes"},
    revealing_options=GOLF.revealing_options,
    deal_notes=GOLF.deal_notes,
    regret_task=GOLF.regret_task,
)
