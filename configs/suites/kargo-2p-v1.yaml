format: 1
name: kargo-2p-v1
description: One hole of Kargo for two, drawn from all eight courses.
game: kargo
options:
  players: 2
  course: random
  first_hole: random
  holes: 1
  scoring: holes
opponents: heuristic
seed: 2001
episodes: 5000
