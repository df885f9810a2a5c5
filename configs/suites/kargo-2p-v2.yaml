format: 1
name: kargo-2p-v2
description: One hole of Kargo-v1 for two, drawn from all eight courses.
game: Kargo-v1
options:
  players: 2
  course: random
  first_hole: random
  holes: 1
  scoring: holes
opponents: heuristic
seed: 2101
episodes: 5000
