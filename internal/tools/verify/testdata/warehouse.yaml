GetOrder: {service: get_order, type: std_srvs/srv/Trigger, request: {}, outputs: {order: response}}
ReserveAisle: {service: reserve, type: example_interfaces/srv/AddTwoInts, ports: {aisle: int}, request: {a: "{aisle}"}}
ReleaseAisle: {service: release, type: std_srvs/srv/Trigger, request: {}}
Pick: {action: pick, type: example_interfaces/action/Fibonacci, ports: {sku: int}, goal: {order: "{sku}"}}
