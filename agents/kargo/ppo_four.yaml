format: 1
name: ppo
game: kargo
kind: network
description: A network trained by self-play for four players.
options: {}
weights: ppo_four.safetensors
built_for:
  players: 4
  partners: null
  scoring: holes
  cards: null
given: features made from the rules
training:
  config: kargo_ppo_four
  steps: 4030464
  minutes: 5.0
result: 0.122 mean reward a hole against heuristic (95% interval 0.116 to 0.129) on the 5,000 deals 
  of kargo-4p-v1
