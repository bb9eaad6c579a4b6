"""Nav2's own navigation_launch.py, with btexec in the place of bt_navigator.

It takes the same arguments. The servers differ from release to release, so this reads the installed
file and changes only what that says of bt_navigator.
"""

from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch import Action, LaunchDescription
from launch.actions import GroupAction
from launch.launch_description_sources.python_launch_file_utilities import (
    load_python_launch_file_as_module,
)
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import LoadComposableNodes, Node
from launch_ros.descriptions import ComposableNode

NAV2_NAVIGATOR = "nav2_bt_navigator"


class Replacements:
    """What Nav2's file calls in place of launch_ros's classes."""

    def __init__(self) -> None:
        """Start with nothing replaced."""
        self.replaced = False

    def node(self, **settings: Any) -> Node:  # noqa: ANN401
        """Return the node, or btexec for bt_navigator."""
        if settings.get("package") == NAV2_NAVIGATOR:
            self.replaced = True
            settings["package"] = "btexec"
        return Node(**settings)

    def composable_node(self, **settings: Any) -> ComposableNode | Node:  # noqa: ANN401
        """Return the component, or btexec for bt_navigator: it cannot run in a container."""
        if settings.get("package") != NAV2_NAVIGATOR:
            return ComposableNode(**settings)
        return self.node(
            package=NAV2_NAVIGATOR,
            executable="bt_navigator",
            name=settings["name"],
            parameters=settings.get("parameters"),
            remappings=settings.get("remappings"),
            ros_arguments=["--log-level", LaunchConfiguration("log_level")],
            output="screen",
        )

    def load_composable_nodes(self, **settings: Any) -> Action:  # noqa: ANN401
        """Load the components, and start beside their container what is not one."""
        described = settings.pop("composable_node_descriptions")
        condition = settings.pop("condition", None)
        processes = [node for node in described if isinstance(node, Node)]
        components = [node for node in described if not isinstance(node, Node)]
        load = LoadComposableNodes(composable_node_descriptions=components, **settings)
        return GroupAction([load, *processes], condition=condition)


def generate_launch_description() -> LaunchDescription:
    """Return what `ros2 launch` runs."""
    path = Path(get_package_share_directory("nav2_bringup"), "launch", "navigation_launch.py")
    nav2 = load_python_launch_file_as_module(str(path))
    replacements = Replacements()
    vars(nav2).update(
        Node=replacements.node,
        ComposableNode=replacements.composable_node,
        LoadComposableNodes=replacements.load_composable_nodes,
    )
    description: LaunchDescription = nav2.generate_launch_description()
    if not replacements.replaced:
        raise RuntimeError(f"{path} does not start {NAV2_NAVIGATOR} in a way that is known here")
    return description
