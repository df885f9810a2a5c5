format: 1
name: nash
game: kargo
kind: table
description: An equilibrium of KargoMini-v0, found by CFR+.
options: {}
weights: nash.safetensors
recall: history
built_for:
  players: 2
  scoring: holes
  course:
  - 100
  cards:
    format: 1
    clubs:
      niblick:
      - 30
      - 40
      - 50
      - 50
      - 50
    cards:
      putt: 4
      lost ball: 1
  draw: no_stalling
  hand_size: 4
result: Exploitability 0.000002 a hole
