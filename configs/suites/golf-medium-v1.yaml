format: 1
name: golf-medium-v1
description: 4,000 solved deals, 4 deep with 10 in the stock, each under ten stock orders.
game: golf
options:
  rules: strict
  holes: 1
  stock_bonus: false
  open_stock: false
  columns: 7
  depth: 4
  stock_size: 10
  deals: golf-medium-v1.txt
  deal_order: listed
  shuffle_stock: true
seed: 1008
episodes: 40000
