format: 1
name: longest_run
game: golf
kind: longest_run
description: Starts the longest run, from the taller column on a tie. Draws only when stuck.
