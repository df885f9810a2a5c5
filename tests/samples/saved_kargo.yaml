# A game saved by golf-envs. Open it with: golf-envs play FILE
format: 1
game: kargo
options:
  players: 2
  partners: null
  course: st_andrews
  holes: 2
  first_hole: 1
  scoring: holes
  cards: null
seed: 1
episode: 0
set_up: {}
players:
- human
- heuristic
moves:
- drive 230, out of bounds, iron 150, mashie 100, brassie 210, bunker
