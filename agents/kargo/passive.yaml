format: 1
name: passive
game: kargo
kind: passive
description: Draws whenever it may, and so tests whether an agent can finish a hole alone.
