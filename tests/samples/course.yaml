format: 1
name: Pitch and putt
yards: [90, 130, 60]
