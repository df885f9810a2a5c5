format: 1
name: ppo
game: kargo
kind: network
description: A network trained by self-play for own-ball partners.
options: {}
weights: ppo_own_ball.safetensors
built_for:
  players: 4
  partners: own_ball
  scoring: holes
  cards: null
given: features made from the rules
training:
  config: kargo_ppo_own_ball
  steps: 4030464
  minutes: 6.1
result: 0.273 mean reward a hole against heuristic (95% interval 0.260 to 0.287) on the 5,000 deals 
  of kargo-own-ball-v1
