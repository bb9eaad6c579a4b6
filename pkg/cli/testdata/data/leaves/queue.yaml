Plan:
  ports: {table: {type: any, default: "{@stations}"}}
  outputs: {queue: keys(table), home: {x: -1, name: "bay {len(table)}"}}
Next:
  ports: {queue: "string[]"}
  succeed_if: len(queue) > 0
  on_success: {stop: "queue[0]", queue: "queue[1:]"}
