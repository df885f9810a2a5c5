format: 1
name: ppo
game: kargo
kind: network
description: A network trained by self-play for two players of Kargo-v1.
options: {}
weights: v1_two.safetensors
built_for:
  players: 2
  partners: null
  scoring: holes
  cards: null
  draw: no_stalling
  hand_size: null
also_for:
  draw: when_stuck
given: features made from the rules
training:
  config: kargo_v1_two
  steps: 4014080
  minutes: 14.5
result: 0.154 mean reward a hole against heuristic (95% interval 0.142 to 0.166) on the 5,000 deals 
  of kargo-2p-v2
