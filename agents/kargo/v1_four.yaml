format: 1
name: ppo
game: kargo
kind: network
description: A network trained by self-play for four players of Kargo-v1.
options: {}
weights: v1_four.safetensors
built_for:
  players: 4
  partners: null
  scoring: holes
  cards: null
  draw: no_stalling
  hand_size: null
also_for:
  draw: when_stuck
given: features made from the rules
training:
  config: kargo_v1_four
  steps: 1212416
  minutes: 18.7
result: 0.076 mean reward a hole against heuristic (95% interval 0.070 to 0.081) on the 5,000 deals 
  of kargo-4p-v2
