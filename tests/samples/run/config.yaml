format: 1
game: golf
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
  - 4
  precision: float32
  options: {}
opponents:
- heuristic
ppo:
  total_timesteps: 2048
  n_envs: 32
  n_steps: 16
  batch_size: 128
  n_epochs: 1
  learning_rate:
    start: 0.002
    end: 0.0
    shape: linear
  ent_coef:
    start: 0.003
    end: 0.003
    shape: linear
  gamma: 1.0
  gae_lambda: 0.8
  clip_range: 0.2
  vf_coef: 0.5
  max_grad_norm: 0.5
evaluation:
  every: 1024
  episodes: 50
  opponent: heuristic
