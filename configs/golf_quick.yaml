# The demo: some minutes on one core.
format: 1
game: golf
policy:
  network: runs
  hidden: [128, 32]
  precision: auto
ppo:
  total_timesteps: 2e6
  n_envs: 512
  n_steps: 32
  batch_size: 1024
  n_epochs: 1
  learning_rate: {start: 2e-3, end: 0}
  ent_coef: {start: 0.01, end: 0.001}
  gae_lambda: 0.8
