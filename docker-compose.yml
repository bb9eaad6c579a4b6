# `docker compose up` runs the pick-and-place mission in Gazebo; watch it at http://127.0.0.1:8080.
# MISSION names another directory of examples/. docs/simulation.md describes the profiles.
name: btexec

# ROS 2 and Gazebo stay on the loopback interface of one shared network namespace.
x-confined: &confined
  ROS_LOCALHOST_ONLY: "1"
  ROS_AUTOMATIC_DISCOVERY_RANGE: LOCALHOST
  GZ_IP: 127.0.0.1
  GZ_PARTITION: btexec
  GZ_SIM_RESOURCE_PATH: sim

x-service: &service
  image: btexec:local
  pull_policy: never
  init: true
  network_mode: service:network
  environment: *confined

x-health: &health
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 30s

x-robot: &robot
  <<: *service
  environment:
    <<: *confined
    AMENT_PREFIX_PATH: examples/warehouse

x-executor: &executor
  <<: *service
  environment:
    <<: *confined
    AMENT_PREFIX_PATH: examples/${MISSION:-pick_and_place}
  volumes: ["./config:/btexec/config:ro", "./examples:/btexec/examples:ro"]
  healthcheck:
    <<: *health
    test: [CMD, curl, --fail, --silent, --output, /dev/null, "http://127.0.0.1:8080/"]

services:
  # Builds the image, and holds the namespace so that each of the others can restart alone.
  network:
    build: .
    image: btexec:local
    init: true
    command: sleep infinity
    ports: ["127.0.0.1:${MONITOR_PORT:-8080}:8080"]

  gazebo:
    <<: *service
    profiles: [gazebo, gui]
    command: gz sim -s -r sim/warehouse.sdf
    healthcheck:
      <<: *health
      test: [CMD, gz, topic, -e, -n, "1", -t, /robot/odometry]

  robot:
    <<: *robot
    profiles: [gazebo, gui]
    command: bin/simbot --gazebo --warehouse
    depends_on:
      gazebo: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, gz, topic, -e, -n, "1", -t, /robot/cmd_vel]

  executor:
    <<: *executor
    profiles: [gazebo, gui]
    command: >-
      bin/btexec run --ros-args --params-file config/params.yaml --params-file examples/${MISSION:-pick_and_place}/params.yaml
      -p use_sim_time:=true -p monitor_address:=0.0.0.0:8080
    depends_on:
      robot: {condition: service_healthy}

  kinematic-robot:
    <<: *robot
    profiles: [kinematic]
    command: bin/simbot --warehouse

  kinematic-executor:
    <<: *executor
    profiles: [kinematic]
    command: >-
      bin/btexec run --ros-args --params-file config/params.yaml --params-file examples/${MISSION:-pick_and_place}/params.yaml
      -p monitor_address:=0.0.0.0:8080
    depends_on: [kinematic-robot]

  gui:
    <<: *service
    profiles: [gui]
    command: gz sim -g
    environment:
      <<: *confined
      DISPLAY: ${DISPLAY:-:0}
      LIBGL_ALWAYS_SOFTWARE: "1"
      QT_X11_NO_MITSHM: "1"
    volumes: ["/tmp/.X11-unix:/tmp/.X11-unix:ro"]
    depends_on:
      gazebo: {condition: service_healthy}

  shell:
    profiles: [shell]
    image: ros:humble-ros-base
    command: bash
    stdin_open: true
    tty: true
    network_mode: service:network
    environment: *confined
