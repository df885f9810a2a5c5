# Makes the shipped Golf agent `distilled`: it learns the planner's values, then goes on with PPO.
format: 1
game: golf
policy:
  network: runs
  hidden: [256, 128]
  precision: bfloat16  # Use float32 on a processor without bfloat16 instructions.
imitation:
  teacher: planner
  episodes: 3000
  temperature: 0.05
  epochs: 2
  vf_coef: 0.1
ppo:
  total_timesteps: 2.2e7
  n_envs: 1024
  n_steps: 32
  batch_size: 2048
  n_epochs: 1
  learning_rate: {start: 6e-4, end: 0}
  ent_coef: {start: 0.005, end: 0.0005}
  gae_lambda: 0.6
evaluation:
  every: 2000000
  episodes: 5000
