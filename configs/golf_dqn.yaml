# The reference for DQN: golf_mlp's network, on the plain observation.
format: 1
game: golf
policy:
  network: mlp
  hidden: [128, 128]
  precision: auto
dqn:
  total_timesteps: 2e6
  n_envs: 512
  train_freq: 1
  batch_size: 512
  n_steps: 3
  learning_starts: 10000
