format: 1
name: ppo
game: kargo
kind: network
description: A network trained by self-play for two players.
options: {}
weights: ppo.safetensors
built_for:
  players: 2
  partners: null
  scoring: holes
  cards: null
given: features made from the rules
training:
  config: kargo_ppo
  steps: 10027008
  minutes: 16.2
result: 0.223 mean reward a hole against heuristic (95% interval 0.210 to 0.236) on the 5,000 deals 
  of kargo-2p-v1
