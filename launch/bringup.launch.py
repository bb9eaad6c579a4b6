"""Nav2's own bringup_launch.py, with btexec in the place of bt_navigator.

It takes the same arguments. This reads the installed file, and has it include navigation.launch.py
where it would include Nav2's navigation_launch.py.
"""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription, SomeSubstitutionsType
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.launch_description_sources.python_launch_file_utilities import (
    load_python_launch_file_as_module,
)

NAV2_NAVIGATION = "navigation_launch.py"


def generate_launch_description() -> LaunchDescription:
    """Return what `ros2 launch` runs."""
    replaced = False

    def source(location: SomeSubstitutionsType) -> PythonLaunchDescriptionSource:
        nonlocal replaced
        if isinstance(location, str) and Path(location).name == NAV2_NAVIGATION:
            replaced = True
            location = str(Path(__file__).with_name("navigation.launch.py"))
        return PythonLaunchDescriptionSource(location)

    path = Path(get_package_share_directory("nav2_bringup"), "launch", "bringup_launch.py")
    nav2 = load_python_launch_file_as_module(str(path))
    vars(nav2).update(PythonLaunchDescriptionSource=source)
    description: LaunchDescription = nav2.generate_launch_description()
    if not replaced:
        raise RuntimeError(f"{path} does not include {NAV2_NAVIGATION} in a way that is known here")
    return description
