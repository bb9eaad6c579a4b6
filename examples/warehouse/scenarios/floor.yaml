- publish: emergency_stop
  with: {data: false}
- publish: battery_state
  with: {percentage: 0.9}
- publish: button
  with: {data: false}
- service: get_order
  with: {order: {id: A17, picks: [{sku: bolts, station: blue}, {sku: nuts, station: green}]}}
