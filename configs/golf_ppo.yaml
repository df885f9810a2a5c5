# Makes the shipped Golf agent `ppo`: no teacher, and features made from the rules.
format: 1
game: golf
policy:
  network: runs
  hidden: [256, 64]
  precision: auto
ppo:
  total_timesteps: 6e6
  n_envs: 1024
  n_steps: 32
  batch_size: 1024
  n_epochs: 1
  learning_rate: {start: 1.2e-3, end: 0}
  ent_coef: {start: 0.01, end: 0.001}
  gae_lambda: 0.8
evaluation:
  every: 500000
  episodes: 5000
