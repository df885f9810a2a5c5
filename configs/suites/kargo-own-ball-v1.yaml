format: 1
name: kargo-own-ball-v1
description: One hole of Kargo for partners with a ball each.
game: kargo
options:
  players: 4
  partners: own_ball
  course: random
  first_hole: random
  holes: 1
  scoring: holes
opponents: heuristic
seed: 2004
episodes: 5000
