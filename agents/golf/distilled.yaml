format: 1
name: distilled
game: golf
kind: network
description: A network taught by planner, then trained by PPO. It does not search.
options: {}
weights: distilled.safetensors
built_for:
  rules: strict
given: features made from the rules; planner as a teacher
training:
  config: golf_distilled
  steps: 4030464
  minutes: 55.9
result: 5.763 cards left (95% interval 5.678 to 5.847) on the 10,000 deals of golf-strict-v1
