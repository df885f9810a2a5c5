# A game saved by golf-envs. Open it with: golf-envs play FILE
format: 1
game: golf
options:
  rules: strict
  holes: 1
  open_stock: false
  stock_bonus: false
  reward: cards
seed: 0
episode: 0
set_up:
  deal: 906
players:
- planner
moves:
- draw, column 1, draw, draw, draw, column 5
- column 6, draw, draw, draw, draw, column 2
- column 4, column 2, column 1, column 6, column 3, draw
- column 0, column 6, column 0, draw, column 4, draw
- draw, column 4, column 2, column 5, column 3, column 6
- column 0, column 2, column 1, column 1, column 3, column 5
- column 3, column 5, column 2, column 0, column 0, draw
- column 4, draw, column 1, column 5, draw, column 3
- draw, column 4
