format: 1
name: kargo-3p-v2
description: One hole of Kargo-v1 for three, drawn from all eight courses.
game: Kargo-v1
options:
  players: 3
  course: random
  first_hole: random
  holes: 1
  scoring: holes
opponents: heuristic
seed: 2102
episodes: 5000
