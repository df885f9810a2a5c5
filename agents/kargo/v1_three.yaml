format: 1
name: ppo
game: kargo
kind: network
description: A network trained by self-play for three players of Kargo-v1.
options: {}
weights: v1_three.safetensors
built_for:
  players: 3
  partners: null
  scoring: holes
  cards: null
  draw: no_stalling
  hand_size: null
also_for:
  draw: when_stuck
given: features made from the rules
training:
  config: kargo_v1_three
  steps: 1212416
  minutes: 4.2
result: 0.076 mean reward a hole against heuristic (95% interval 0.070 to 0.083) on the 5,000 deals 
  of kargo-3p-v2
