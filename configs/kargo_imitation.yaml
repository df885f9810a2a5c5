# Learns from the search agent, then goes on with PPO.
format: 1
game: kargo
env: {players: 2, holes: 1, course: random, first_hole: random}
imitation:
  teacher: ismcts@budget=1000
  episodes: 10000
  epochs: 6
ppo:
  total_timesteps: 1e6
  n_envs: 1024
  n_steps: 16
  learning_rate: {start: 5e-4, end: 0}
