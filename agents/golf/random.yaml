format: 1
name: random
game: golf
kind: random
description: Any legal action, each as likely.
