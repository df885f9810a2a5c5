format: 1
name: kargo-alternate-v2
description: One hole of Kargo-v1 for partners who share a ball.
game: Kargo-v1
options:
  players: 4
  partners: alternate
  course: random
  first_hole: random
  holes: 1
  scoring: holes
opponents: heuristic
seed: 2105
episodes: 5000
