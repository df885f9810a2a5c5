format: 1
name: ppo_plain
game: golf
kind: network
description: A network trained by PPO on the plain observation.
options: {}
weights: ppo_plain.safetensors
built_for:
  rules: strict
given: the plain observation
training:
  config: golf_ppo_plain
  steps: 3506176
  minutes: 35.5
result: 7.496 cards left (95% interval 7.404 to 7.588) on the 10,000 deals of golf-strict-v1
