"""Starts the executor, and starts it again after a crash, when it waits for ~/start."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    LogInfo,
    OpaqueFunction,
    TimerAction,
)
from launch.conditions import IfCondition
from launch.events.process import ProcessExited
from launch_ros.actions import Node

ARGUMENTS = {
    "tree": "Tree file. With neither this nor params_file, the reference mission runs.",
    "leaves": "Leaves files, separated by commas. Empty means the shipped leaves.",
    "data": "Data files, separated by commas.",
    "params_file": "ROS parameter file. The other arguments override it.",
    "namespace": "Namespace of the node, and so of its topics and actions.",
    "use_sim_time": "true to follow /clock.",
    "log_level": "debug, info, warn, error or fatal.",
}

# Success, a failed run and unusable input: starting again would repeat the mission or the error.
DELIBERATE_EXITS = (0, 1, 2)
RESPAWN_SECONDS = 1.0


def generate_launch_description() -> LaunchDescription:
    """Return what `ros2 launch` runs."""
    declarations = [
        DeclareLaunchArgument(name, default_value="", description=description)
        for name, description in ARGUMENTS.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])


def start(context: LaunchContext) -> list[Action]:
    """Return the node, with only those parameters set that the user gave."""
    given = context.launch_configurations
    files = [existing_file(given["params_file"])] if given["params_file"] else []
    overrides: dict[str, str | bool | list[str]] = {}
    if given["tree"]:
        overrides["tree_file"] = existing_file(given["tree"])
    elif not files:
        share = get_package_share_directory("btexec")
        overrides["tree_file"] = f"{share}/config/pick_and_place.xml"
    if given["leaves"]:
        overrides["leaves_files"] = [existing_file(name) for name in given["leaves"].split(",")]
    if given["data"]:
        overrides["data_files"] = [existing_file(name) for name in given["data"].split(",")]
    if given["use_sim_time"]:
        overrides["use_sim_time"] = IfCondition(given["use_sim_time"]).evaluate(context)

    return [
        Node(
            package="btexec",
            executable="btexec",
            namespace=given["namespace"] or None,
            arguments=["run"],
            ros_arguments=["--log-level", given["log_level"]] if given["log_level"] else None,
            parameters=[*files, overrides] if overrides else files,
            # Without this a Go program that crashes exits with status 2.
            additional_env={"GOTRACEBACK": "crash"},
            output="screen",
            on_exit=respawn_after_crash,
        )
    ]


def existing_file(name: str) -> str:
    """Return the absolute path of name. Left to itself, launch skips a missing parameter file."""
    name = name.strip()
    if name.startswith("package://"):
        package, _, inside = name.removeprefix("package://").partition("/")
        name = f"{get_package_share_directory(package)}/{inside}"
    path = Path(name).expanduser().absolute()
    if not path.exists():
        raise FileNotFoundError(f"{path}: no such file")
    return str(path)


def respawn_after_crash(event: ProcessExited, context: LaunchContext) -> list[Action] | None:
    """Repeat the command line, which holds the namespace and remaps of any enclosing group."""
    if context.is_shutdown or event.returncode in DELIBERATE_EXITS:
        return None
    again = ExecuteProcess(
        cmd=event.cmd, cwd=event.cwd, env=event.env, output="screen", on_exit=respawn_after_crash
    )
    return [
        LogInfo(msg="btexec crashed; starting it again, without running its tree"),
        TimerAction(period=RESPAWN_SECONDS, actions=[again]),
    ]
