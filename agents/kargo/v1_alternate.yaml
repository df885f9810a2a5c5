format: 1
name: ppo
game: kargo
kind: network
description: A network trained by self-play for alternate partners of Kargo-v1.
options: {}
weights: v1_alternate.safetensors
built_for:
  players: 4
  partners: alternate
  scoring: holes
  cards: null
  draw: no_stalling
  hand_size: null
also_for:
  draw: when_stuck
given: features made from the rules
training:
  config: kargo_v1_alternate
  steps: 1212416
  minutes: 7.3
result: 0.108 mean reward a hole against heuristic (95% interval 0.097 to 0.120) on the 5,000 deals 
  of kargo-alternate-v2
