format: 1
name: greedy
game: kargo
kind: greedy
description: Plays for its own ball and never attacks.
