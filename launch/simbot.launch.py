"""Starts the executor and a simulated robot, both confined to the loopback interface."""

from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetEnvironmentVariable,
    UnsetEnvironmentVariable,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node, SetRemap

# Settings that could lead past ROS_LOCALHOST_ONLY to a real robot.
OUTWARD = (
    "ROS_DISCOVERY_SERVER",
    "ROS_STATIC_PEERS",
    "ROS2_EASY_MODE",
    "FASTRTPS_",
    "FASTDDS_",
    "CYCLONEDDS_URI",
)


def generate_launch_description() -> LaunchDescription:
    """Return what `ros2 launch` runs. The arguments are those of executor.launch.py."""
    namespace = DeclareLaunchArgument(
        "namespace",
        default_value="sim",
        description="Keeps both nodes apart from a real robot's on the same computer.",
    )
    executor = PythonLaunchDescriptionSource(str(Path(__file__).with_name("executor.launch.py")))
    simbot = Node(
        package="btexec",
        executable="simbot",
        namespace=LaunchConfiguration("namespace"),
        output="screen",
    )
    actions = [
        OpaqueFunction(function=confine),
        SetRemap("/tf", "tf"),
        SetRemap("/tf_static", "tf_static"),
        IncludeLaunchDescription(executor),
        simbot,
    ]
    return LaunchDescription([namespace, GroupAction(actions)])


def confine(context: LaunchContext) -> list[Action]:
    """Return the changes to the environment that keep the nodes on this machine."""
    return [
        *(UnsetEnvironmentVariable(v) for v in context.environment if v.startswith(OUTWARD)),
        SetEnvironmentVariable("ROS_LOCALHOST_ONLY", "1"),
        SetEnvironmentVariable("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST"),
        SetEnvironmentVariable("SKIP_DEFAULT_XML_FILE", "1"),
    ]
