format: 1
name: run
game: golf
kind: network
description: ''
options: {}
weights: best.safetensors
built_for:
  rules: strict
training:
  config: config.yaml
  steps: 2048
  minutes: 0.0
result: 10.440 cards left on 50 validation deals
