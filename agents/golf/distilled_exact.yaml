format: 1
name: distilled_exact
game: golf
kind: network
description: A network fitted to exact values. It does not search.
options: {}
weights: distilled_exact.safetensors
built_for:
  rules: strict
given: features made from the rules; exact_labels as a teacher
training:
  config: golf_distilled_exact
  steps: 0
  minutes: 75.7
  deals:
    labels: 2001-18000
result: 5.341 cards left (95% interval 5.257 to 5.426) on the 10,000 deals of golf-strict-v1
