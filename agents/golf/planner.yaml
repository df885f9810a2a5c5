format: 1
name: planner
game: golf
kind: planner
description: Near-optimal for the score. Plans as if draws were independent, and is exact late in a hole.
