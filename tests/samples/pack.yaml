format: 1
clubs:
  drive: [260, 280]
  iron: [140, 150, 160]
  mashie-niblick: [50, 60, 70, 80]
  niblick: [30, 30, 40]
cards:
  putt: 8
  sunk putt: 1
  missed putt: 1
  bad bunker: 2
