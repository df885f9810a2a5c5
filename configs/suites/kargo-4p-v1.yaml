format: 1
name: kargo-4p-v1
description: One hole of Kargo for four singles, drawn from all eight courses.
game: kargo
options:
  players: 4
  course: random
  first_hole: random
  holes: 1
  scoring: holes
opponents: heuristic
seed: 2003
episodes: 5000
