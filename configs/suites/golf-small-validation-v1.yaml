format: 1
name: golf-small-validation-v1
description: The validation set of golf-small-v1, with 500 other solved deals.
game: golf
options:
  rules: strict
  holes: 1
  stock_bonus: false
  open_stock: false
  columns: 7
  depth: 3
  stock_size: 6
  deals: golf-small-validation-v1.txt
  deal_order: listed
  shuffle_stock: true
seed: 1007
episodes: 5000
