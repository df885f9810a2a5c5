# Makes the shipped Golf agent `ppo_plain`: the plain observation, with no rules in its inputs.
format: 1
game: golf
policy:
  network: ranks
  hidden: [32, 32, 32]
  precision: auto
ppo:
  total_timesteps: 3.5e6
  batch_size: 512
  n_epochs: 1
  learning_rate: {start: 3e-3, end: 0}
  ent_coef: {start: 0.01, end: 0.001}
  gae_lambda: 0.7
  vf_coef: 0.2
evaluation:
  every: 500000
