# The executor's parameters, at their defaults. `ros2 param describe /bt_executor NAME` explains each.
/**/bt_executor:
  ros__parameters:
    tick_rate: 50.0
    early_ticks: true
    autostart: true
    on_finish: idle # or retry, repeat, exit
    restart_delay: 1.0
    startup_timeout: 30.0
    server_timeout: 3.0
    cancel_timeout: 3.0
    # Entries of the root blackboard, such as the docking mission's threshold:
    # blackboard:
    #   min_battery: 20.0
