format: 1
name: kargo-4p-v2
description: One hole of Kargo-v1 for four singles, drawn from all eight courses.
game: Kargo-v1
options:
  players: 4
  course: random
  first_hole: random
  holes: 1
  scoring: holes
opponents: heuristic
seed: 2103
episodes: 5000
