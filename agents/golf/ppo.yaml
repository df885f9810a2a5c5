format: 1
name: ppo
game: golf
kind: network
description: A network trained by PPO, on features made from the rules.
options: {}
weights: ppo.safetensors
built_for:
  rules: strict
given: features made from the rules
training:
  config: golf_ppo
  steps: 6029312
  minutes: 27.4
result: 6.339 cards left (95% interval 6.248 to 6.430) on the 10,000 deals of golf-strict-v1
