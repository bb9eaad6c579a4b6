# The C++ programs that test/bench measures btexec against. `make bench-rclcpp` builds them with
# the ROS 2 installation that is sourced. A program whose libraries are missing is left out.
cmake_minimum_required(VERSION 3.16)
project(btexec_bench C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(ament_cmake QUIET)
find_package(rclcpp QUIET)
find_package(rclcpp_action QUIET)
find_package(std_msgs QUIET)
find_package(example_interfaces QUIET)
find_package(behaviortree_ros2 QUIET)

if(rclcpp_FOUND AND std_msgs_FOUND)
  add_executable(subscriber subscriber.cpp)
  ament_target_dependencies(subscriber rclcpp std_msgs)
endif()

if(behaviortree_ros2_FOUND AND std_msgs_FOUND AND example_interfaces_FOUND)
  add_executable(robot robot.cpp)
  ament_target_dependencies(robot rclcpp rclcpp_action std_msgs example_interfaces)
  add_executable(peer peer.cpp)
  ament_target_dependencies(peer behaviortree_ros2 rclcpp rclcpp_action std_msgs example_interfaces)
endif()
