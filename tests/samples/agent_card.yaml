format: 1
name: sample
game: golf
kind: network
description: The sample run's network, under a card of its own.
options: {}
weights: run/best.safetensors
built_for:
  rules: strict
training:
  config: run/config.yaml
  steps: 2048
  minutes: 0.0
result: 10.440 cards left on 50 validation deals
