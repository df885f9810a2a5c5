format: 1
name: golf-solved-validation-v1
description: The validation set of golf-solved-v1, with 300 other solved deals.
game: golf
options:
  rules: strict
  holes: 1
  stock_bonus: false
  open_stock: false
  deals: golf-solved-validation-v1.txt
  deal_order: listed
  shuffle_stock: true
seed: 1005
episodes: 3000
