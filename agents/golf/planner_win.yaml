format: 1
name: planner_win
game: golf
kind: planner
description: The planner, playing to clear the tableau at any cost in score.
options:
  objective: win
