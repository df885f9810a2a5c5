format: 1
name: ppo_mini
game: kargo
kind: network
description: A plain network trained by self-play on KargoMini-v0.
options: {}
weights: mini.safetensors
recall: history
built_for:
  players: 2
  partners: null
  scoring: holes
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
  course:
  - 100
given: the plain observation
training:
  config: kargo_mini
  steps: 1998848
  minutes: 29.9
result: Exploitability 0.0219 a hole
