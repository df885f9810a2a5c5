format: 1
name: heuristic
game: kargo
kind: heuristic
description: Plans its route, times its hazards and helps its partner.
