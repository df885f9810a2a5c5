# Makes the shipped Golf agent `distilled_exact`: it fits the exact values of runs.
format: 1
game: golf
policy:
  network: rank_forecast
  hidden: [64, 64, 64]
  precision: auto
imitation:
  teacher: exact_labels
  player: king_aware
  episodes: 16000
  per_deal: 160
  after_draws: [2, 3, 3, 4, 4, 4, 4, 4, 5, 5, 5, 6, 6, 7, 8, 10]
  runs: 5
  temperature: 0.3
  vf_coef: 0.5
  optimizer: muon
  epochs: 5
  batch_size: 512
  learning_rate: {start: 4e-3, end: 0}
evaluation:
  episodes: 1000
