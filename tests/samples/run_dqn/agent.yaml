format: 1
name: run_dqn
game: golf
kind: network
description: ''
options: {}
weights: best.safetensors
built_for:
  rules: strict
given: features made from the rules
training:
  config: config.yaml
  steps: 256
  minutes: 0.3
result: 24.600 cards left on 10 validation deals
