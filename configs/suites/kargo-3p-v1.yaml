format: 1
name: kargo-3p-v1
description: One hole of Kargo for three, drawn from all eight courses.
game: kargo
options:
  players: 3
  course: random
  first_hole: random
  holes: 1
  scoring: holes
opponents: heuristic
seed: 2002
episodes: 5000
