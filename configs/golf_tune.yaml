# For `golf-envs tune`: twenty short runs.
format: 1
game: golf
policy:
  network: runs
ppo:
  total_timesteps: 500000
  learning_rate: {start: 2e-3, end: 0}
evaluation:
  every: 100000
tune:
  trials: 20
  space:
    ppo.learning_rate.start: {low: 3e-4, high: 1e-2, log: true}
    ppo.gae_lambda: {low: 0.5, high: 1.0}
    ppo.n_epochs: {low: 1, high: 4}
    policy.hidden: {choices: [[64, 32], [128, 32], [256, 64]]}
