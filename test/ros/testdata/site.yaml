station: {name: gate, x: 1.5}
