format: 1
name: kargo-own-ball-v2
description: One hole of Kargo-v1 for partners with a ball each.
game: Kargo-v1
options:
  players: 4
  partners: own_ball
  course: random
  first_hole: random
  holes: 1
  scoring: holes
opponents: heuristic
seed: 2104
episodes: 5000
