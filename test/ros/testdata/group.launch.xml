<launch>
  <group>
    <push-ros-namespace namespace="robot1"/>
    <set_remap from="navigate_to_pose" to="/navigate_to_pose"/>
    <include file="$(find-pkg-share btexec)/launch/executor.launch.py">
      <arg name="tree" value="testdata/drive.xml"/>
      <arg name="leaves" value="testdata/leaves.yaml"/>
    </include>
  </group>
</launch>
