format: 1
name: kargo-alternate-v1
description: One hole of Kargo for partners who share a ball.
game: kargo
options:
  players: 4
  partners: alternate
  course: random
  first_hole: random
  holes: 1
  scoring: holes
opponents: heuristic
seed: 2005
episodes: 5000
