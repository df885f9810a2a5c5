format: 1
name: links-v1
description: Two holes for three players.
game: kargo
options:
  players: 3
  course: Westward Ho!
  holes: 2
opponents:
  - heuristic
  - greedy
seed: 7
episodes: 20
