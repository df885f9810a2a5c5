format: 1
name: random
game: kargo
kind: random
description: Any legal action, each as likely.
