# Makes the shipped Kargo agent `ppo` for four players.
format: 1
game: kargo
env: {players: 4, holes: 1, course: random, first_hole: random}
opponents: heuristic
self_play:
  share: 0.5
  snapshot_every: 500000
  pool_size: 10
  groups: 2
policy:
  network: routes
  hidden: [256, 64]
  precision: auto
ppo:
  total_timesteps: 4e6
  n_envs: 2048
  n_steps: 16
  batch_size: 2048
  n_epochs: 2
  learning_rate: {start: 2e-3, end: 0}
  ent_coef: {start: 0.02, end: 0.002}
  gae_lambda: 0.8
evaluation:
  every: 500000
  episodes: 5000
