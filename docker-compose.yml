# `docker compose up` runs the pick-and-place mission in Gazebo; watch it at http://127.0.0.1:8080.
# docs/simulation.md describes the profiles `gui` and `shell`.
name: btexec

# ROS 2 and Gazebo stay on the loopback interface of one shared network namespace.
x-confined: &confined
  ROS_LOCALHOST_ONLY: "1"
  ROS_AUTOMATIC_DISCOVERY_RANGE: LOCALHOST
  GZ_IP: 127.0.0.1
  GZ_PARTITION: btexec
  GZ_SIM_RESOURCE_PATH: sim

x-service: &service
  build: .
  init: true
  network_mode: service:network
  environment: *confined

x-health: &health
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 30s

services:
  # Holds the namespace, so that each of the others can restart alone.
  network:
    build: .
    init: true
    command: sleep infinity
    ports: ["127.0.0.1:8080:8080"]

  gazebo:
    <<: *service
    command: gz sim -s -r sim/warehouse.sdf
    healthcheck:
      <<: *health
      test: [CMD, gz, topic, -e, -n, "1", -t, /robot/odometry]

  robot:
    <<: *service
    command: bin/simbot --gazebo
    depends_on:
      gazebo: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, gz, topic, -e, -n, "1", -t, /robot/cmd_vel]

  executor:
    <<: *service
    command: >-
      bin/btexec run config/pick_and_place.xml --leaves config/leaves/robot.yaml
      --ros-args --params-file config/params.yaml -p use_sim_time:=true -p monitor_address:=0.0.0.0:8080
    volumes: ["./config:/btexec/config:ro"]
    depends_on:
      robot: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, --output, /dev/null, "http://127.0.0.1:8080/"]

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
