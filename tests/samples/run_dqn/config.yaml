format: 1
game: GolfSolitaire-v0
env:
  rules: strict
  holes: 1
  open_stock: false
  stock_bonus: false
  reward: cards
seed: 0
device: cpu
threads: 1
checkpoint_seconds: 60.0
policy:
  network: runs
  hidden:
  - 2
  precision: float32
  options: {}
dqn:
  total_timesteps: 256
  n_envs: 32
  learning_rate:
    start: 0.001
    end: 0.0
    shape: linear
  gamma: 1.0
  buffer_size: 1024
  learning_starts: 64
  batch_size: 16
  train_freq: 4
  gradient_steps: 1
  n_steps: 3
  double_q: true
  target_update_interval: 8192
  tau: 1.0
  exploration_fraction: 0.2
  exploration_initial_eps: 1.0
  exploration_final_eps: 0.02
  max_grad_norm: 10.0
callbacks: []
evaluation:
  every: 250000
  episodes: 10
  env:
    deals:
    - 3001
    - 3002
