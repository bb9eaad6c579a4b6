<?xml version="1.0"?>
<package format="3">
  <name>btexec_test_servers</name>
  <version>0.0.0</version>
  <description>Action servers on rclpy and rclcpp, for btexec's tests.</description>
  <maintainer email="maintainers@btexec.example">btexec maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <depend>nav2_msgs</depend>
  <depend>rclcpp_action</depend>
  <exec_depend>rclpy</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
