format: 1
name: golf-queens-v1
description: One hole of Golf, where a Queen goes on a King.
game: golf
options:
  rules: queens_on_kings
  holes: 1
  stock_bonus: false
  open_stock: false
seed: 1002
episodes: 10000
