# Two players, against the heuristic: a few minutes on one core.
format: 1
game: kargo
env: {players: 2, holes: 1, course: random, first_hole: random}
opponents: heuristic
policy:
  network: routes
  hidden: [128, 32]
  precision: auto
ppo:
  total_timesteps: 1e6
  n_envs: 1024
  n_steps: 16
  batch_size: 1024
  n_epochs: 2
  learning_rate: {start: 2e-3, end: 0}
  ent_coef: {start: 0.02, end: 0.002}
  gae_lambda: 0.8
