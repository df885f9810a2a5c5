format: 1
name: golf-wrap-v1
description: One hole of Golf, where Kings and Aces are neighbours.
game: golf
options:
  rules: wrap
  holes: 1
  stock_bonus: false
  open_stock: false
seed: 1003
episodes: 10000
