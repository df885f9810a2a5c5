# Makes the shipped agent `ppo` for alternate partners of Kargo-v1.
format: 1
game: Kargo-v1
env: {players: 4, partners: alternate, holes: 1, course: random, first_hole: random}
# Half the tables play the learner's past selves, a quarter heuristic, and a quarter an odd player.
opponents: [heuristic, passive, heuristic, random, heuristic, greedy]
self_play:
  share: 0.5
  snapshot_every: 150000
  pool_size: 10
  groups: 4
policy:
  network: routes
  hidden: [128, 32]
  precision: auto
ppo:
  total_timesteps: 1.2e6
  n_envs: 2048
  n_steps: 8
  batch_size: 1024
  n_epochs: 2
  learning_rate: {start: 2e-3, end: 0}
  ent_coef: {start: 0.02, end: 0.002}
  gae_lambda: 0.8
evaluation:
  every: 1e7  # So it keeps the last weights, and not those that were luckiest in validation.
  episodes: 2000
