format: 1
name: optimal
game: golf
kind: optimal
description: Best possible expected score with the stock hidden. Takes seconds a hole.
