# The simple reference: a plain MLP on the one-hot observation.
format: 1
game: golf
policy:
  network: mlp
  hidden: [128, 128]
  precision: auto
ppo:
  total_timesteps: 2e6
