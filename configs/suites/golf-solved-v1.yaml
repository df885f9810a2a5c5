format: 1
name: golf-solved-v1
description: 1,800 strict deals with known optima, each under ten stock orders.
game: golf
options:
  rules: strict
  holes: 1
  stock_bonus: false
  open_stock: false
  deals: golf-solved-v1.txt
  deal_order: listed
  shuffle_stock: true
seed: 1004
episodes: 18000
