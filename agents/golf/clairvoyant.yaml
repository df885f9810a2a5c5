format: 1
name: clairvoyant
game: golf
kind: clairvoyant
description: Best play with the stock known. A bound, not a player, unless open_stock is on.
