format: 1
game: golf
policy:
  network: runs
  hidden: [256, 64]
  precision: bfloat16
imitation:
  teacher: planner
  episodes: 3000
  temperature: 0.1
  epochs: 10
evaluation:
  episodes: 10000
