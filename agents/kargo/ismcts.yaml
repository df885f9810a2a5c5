format: 1
name: ismcts
game: kargo
kind: ismcts
description: Tree search over redeals of the cards that it cannot see.
