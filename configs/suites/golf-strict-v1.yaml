format: 1
name: golf-strict-v1
description: One hole of Golf under strict rules.
game: golf
options:
  rules: strict
  holes: 1
  stock_bonus: false
  open_stock: false
seed: 1001
episodes: 10000
