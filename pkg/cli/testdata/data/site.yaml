stations:
  gate: {x: 1, y: 2, bay: 007}
  shelf: {x: 3, y: 4.5, bay: 1.10, note: narrow}
route: [shelf, gate]
typos: [shelf, gaet]
limits: {speed: 0.5}
