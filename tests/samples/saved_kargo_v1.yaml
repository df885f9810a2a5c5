# A game saved by golf-envs. Open it with: golf-envs play FILE
format: 1
game: kargo
options:
  players: 2
  partners: null
  course: st_andrews
  holes: 1
  first_hole: 1
  scoring: holes
  cards: null
  draw: no_stalling
  hand_size: 5
seed: 1
episode: 0
set_up: {}
players:
- heuristic
- heuristic
moves:
- mashie 130, brassie 210, bad bunker, draw, mashie 90, bunker
- mashie-niblick 70, draw, draw, draw, mashie-niblick 80, draw
- sunk putt, draw
