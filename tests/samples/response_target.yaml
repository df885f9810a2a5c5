format: 1
agent: ppo
files: 11b873feed6c9d15fe4f46b50d82866b1e3600fa8fccc3d5dd0f13ff4e2911a3
env:
  players: 2
  partners: null
  course: random
  holes: 1
  first_hole: random
  scoring: holes
  cards: null
  draw: no_stalling
  hand_size: null
seed: 0
