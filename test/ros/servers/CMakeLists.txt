# Two NavigateToPose servers that behave alike. A goal succeeds after pose.position.z seconds, or
# runs until it is cancelled if that is zero. Each prints "ready", "start ID" and "end ID OUTCOME".
cmake_minimum_required(VERSION 3.16)
project(btexec_test_servers C CXX)

find_package(ament_cmake REQUIRED)
find_package(nav2_msgs REQUIRED)
find_package(rclcpp_action QUIET)

install(PROGRAMS rclpy_server.py DESTINATION lib/${PROJECT_NAME} RENAME rclpy_server)

if(rclcpp_action_FOUND)
  add_executable(rclcpp_server rclcpp_server.cpp)
  target_compile_features(rclcpp_server PRIVATE cxx_std_17)
  target_link_libraries(rclcpp_server rclcpp_action::rclcpp_action ${nav2_msgs_TARGETS})
  install(TARGETS rclcpp_server DESTINATION lib/${PROJECT_NAME})
endif()

ament_package()
