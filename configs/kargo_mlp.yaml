# The simple reference: a plain MLP on the one-hot observation.
format: 1
game: kargo
env: {players: 2, holes: 1, course: random, first_hole: random}
opponents: heuristic
policy:
  network: mlp
  hidden: [128, 128]
  precision: auto
ppo:
  total_timesteps: 1e6
  n_envs: 1024
  n_steps: 16
  ent_coef: {start: 0.02, end: 0.002}
