format: 1
name: golf-medium-validation-v1
description: The validation set of golf-medium-v1, with 500 other solved deals.
game: golf
options:
  rules: strict
  holes: 1
  stock_bonus: false
  open_stock: false
  columns: 7
  depth: 4
  stock_size: 10
  deals: golf-medium-validation-v1.txt
  deal_order: listed
  shuffle_stock: true
seed: 1009
episodes: 5000
