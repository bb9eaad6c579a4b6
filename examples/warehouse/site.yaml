stations:
  blue: {x: 2, y: 1, aisle: north}
  green: {x: 2, y: -1.5, aisle: south}
  rack: {x: 1.2, y: 2, aisle: north}
