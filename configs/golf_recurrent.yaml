# The reference for recurrent PPO: golf_mlp's network with an LSTM, on the plain observation.
format: 1
game: golf
policy:
  network: lstm
  hidden: [128, 128]
  precision: auto
recurrent_ppo:
  total_timesteps: 2e6
