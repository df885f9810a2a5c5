# Makes the shipped Golf agent `ppo_plain`: the plain observation, with no rules in its inputs.
format: 1
game: golf
policy:
  network: cards
  hidden: [48, 48, 48, 48]
  precision: auto
ppo:
  total_timesteps: 3e6
  n_envs: 512
  n_steps: 32
  batch_size: 1024
  n_epochs: 1
  learning_rate: {start: 3e-3, end: 0}
  ent_coef: {start: 0.01, end: 0.001}
  vf_coef: 0.1
