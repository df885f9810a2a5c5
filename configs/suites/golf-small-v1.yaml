format: 1
name: golf-small-v1
description: 2,000 solved deals, 3 deep with 6 in the stock, each under ten stock orders.
game: golf
options:
  rules: strict
  holes: 1
  stock_bonus: false
  open_stock: false
  columns: 7
  depth: 3
  stock_size: 6
  deals: golf-small-v1.txt
  deal_order: listed
  shuffle_stock: true
seed: 1006
episodes: 20000
