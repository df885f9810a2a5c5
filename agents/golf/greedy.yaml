format: 1
name: greedy
game: golf
kind: greedy
description: A playable card at random, or else a draw.
