format: 1
name: king_aware
game: golf
kind: king_aware
description: Plays the run that leaves the best position, keeping back the cards that Kings and other scarce ranks need.
