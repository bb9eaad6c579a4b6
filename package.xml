<?xml version="1.0"?>
<package format="3">
  <name>btexec</name>
  <version>0.1.0</version>
  <description>Behavior tree executor for ROS 2 that never orphans a goal.</description>
  <maintainer email="maintainers@btexec.example">btexec maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>golang-go</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>

  <depend>action_msgs</depend>
  <depend>builtin_interfaces</depend>
  <!-- Brings in the DDS library of every RMW that the workspace has. -->
  <depend>rcl</depend>
  <depend>rmw_implementation</depend>

  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <exec_depend>std_srvs</exec_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
