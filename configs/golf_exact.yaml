# Fits the exact values of 1,200 solved deals. Solving them takes about 50 CPU minutes.
format: 1
game: golf
policy:
  network: forecast
  hidden: [768, 256]
  precision: auto
imitation:
  teacher: exact_labels
  player: distilled@sample=true
  episodes: 1200
  per_deal: 4000
  temperature: 0.2
  epochs: 3
  batch_size: 2048
  learning_rate: {start: 1.5e-3, end: 0}
evaluation:
  episodes: 5000
