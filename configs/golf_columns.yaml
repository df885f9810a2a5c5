# One logit a column, from weights that all columns share.
format: 1
game: golf
policy:
  network: columns
  hidden: [128, 32]
  precision: auto
ppo:
  total_timesteps: 2e6
