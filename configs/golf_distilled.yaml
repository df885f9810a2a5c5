# Makes the shipped Golf agent `distilled`: it fits the planner's values, then goes on with PPO.
format: 1
game: golf
policy:
  network: forecast
  hidden: [256, 64]
imitation:
  teacher: planner@exact_below=0
  player: king_aware
  share: 0.07
  every_top: true
  episodes: 55000
  temperature: 0.2
  epochs: 3
  batch_size: 256
  learning_rate: {start: 1.5e-3, end: 0}
ppo:
  total_timesteps: 4e6
  n_envs: 1024
  n_steps: 32
  batch_size: 1024
  n_epochs: 1
  learning_rate: {start: 3e-4, end: 0}
  ent_coef: 0.001
  vf_coef: 0.05
evaluation:
  every: 2000000
  episodes: 5000
