# The 53 cards of a Pepys Kargo pack, counted as at steve-p.org/cards/Karg.html.
# The yardages are our assumption: the booklet omits them, and we found no source.
format: 1
clubs:
  drive: [230, 240, 250]
  brassie: [200, 210, 220]
  spoon: [170, 180, 190]
  iron: [140, 150, 160]
  mashie: [80, 90, 100, 100, 110, 120, 120, 130]
  mashie-niblick: [50, 60, 70, 80]
  niblick: [30, 30, 40, 50]
cards:
  putt: 10
  sunk putt: 2
  holed approach: 1
  missed putt: 2
  stymie: 1
  bunker: 2
  bad bunker: 2
  sliced to rough: 1
  pulled to rough: 1
  stream: 1
  lost ball: 1
  out of bounds: 1
