MoveTo:
  action: navigate_to_pose
  type: nav2_msgs/action/NavigateToPose
  ports: {x: float, y: float}
  goal:
    pose:
      header: {frame_id: map}
      pose: {position: {x: "{x}", y: "{y}"}}

GetOrder:
  service: get_order
  type: warehouse_msgs/srv/GetOrder
  outputs: {order: response.order}

Pick:
  action: pick
  type: warehouse_msgs/action/Pick
  ports: {sku: string}
  goal: {sku: "{sku}"}

WaitForButton:
  wait_for: button
  type: std_msgs/msg/Bool
  accept_if: msg.data
  edge: true

IsEmergencyStopInactive:
  topic: emergency_stop
  type: std_msgs/msg/Bool
  max_age: 0.5s
  succeed_if: "!msg.data"
  publishers: all

IsBatteryReady:
  topic: battery_state
  type: sensor_msgs/msg/BatteryState
  max_age: 3s
  ports: {threshold: float}
  valid_if: 0 <= msg.percentage <= 1
  succeed_if: msg.percentage * 100 > threshold && msg.power_supply_status != POWER_SUPPLY_STATUS_CHARGING
  recover_if: msg.percentage * 100 > threshold + 2

Dock:
  action: dock_robot
  type: nav2_msgs/action/DockRobot
  goal: {dock_id: home_dock}

ReserveAisle:
  service: reserve_aisle
  type: warehouse_msgs/srv/ReserveAisle
  ports: {aisle: string}
  request: {aisle: "{aisle}"}

ReleaseAisle:
  service: release_aisle
  type: std_srvs/srv/Trigger
