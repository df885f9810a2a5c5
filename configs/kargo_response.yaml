# A best response to one opponent. `golf-envs exploit` sets the env and the opponent.
format: 1
game: Kargo-v1
env: {players: 2, holes: 1, course: random, first_hole: random}
policy:
  init: ppo  # The nearest format's, unless a shipped network was built for the game.
  precision: auto
ppo:
  total_timesteps: 3e6
  n_envs: 2048
  n_steps: 16
  batch_size: 2048
  n_epochs: 1
  learning_rate: {start: 1e-3, end: 0}
  ent_coef: {start: 0.02, end: 0}
  gae_lambda: 0.8
evaluation:
  every: 1000000
  episodes: 10000
