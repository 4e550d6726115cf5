"""Sets up DDS before ROS starts, where the user has not. Nothing here imports ROS."""

import os
import shutil
import sys
from importlib.util import find_spec

from face_tracking_ros.errors import FaceTrackingError
from face_tracking_ros.package_data import CONFIG_FOLDER

SOURCE_VARIABLE = "FACE_TRACKING_SOURCE"
"""Stands in for `run --source`, to keep a password off the command line."""
RANGE_VARIABLE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_HUMBLE_RANGE = "ROS_LOCALHOST_ONLY"
_PEERS = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")
_PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_OWN_TRANSPORTS = (_PROFILE, "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS")
# The profiles' segment of 32 MB, and the ports beside it.
_SHARED_MEMORY_BYTES = 36 << 20


def prepare_ros(loopback: bool = False) -> None:
    """Keep traffic on this machine unless the environment says otherwise, or always if `loopback`.

    Raises FaceTrackingError if ROS is not installed.
    """
    if not (find_spec("rclpy") and find_spec("face_tracking_ros.msg")):
        raise FaceTrackingError(
            "this command needs ROS 2, and this install is for analysis alone; see docs/install.md"
        )
    environment = os.environ
    if loopback:
        for name in (RANGE_VARIABLE, _HUMBLE_RANGE, *_PEERS, *_OWN_TRANSPORTS):
            environment.pop(name, None)
    has_peers = any(map(environment.get, _PEERS))
    if not (has_peers or RANGE_VARIABLE in environment or _HUMBLE_RANGE in environment):
        humble = environment.get("ROS_DISTRO") == "humble"
        environment.update({_HUMBLE_RANGE: "1"} if humble else {RANGE_VARIABLE: "LOCALHOST"})
    local = (
        environment.get(RANGE_VARIABLE) in ("LOCALHOST", "OFF")
        or environment.get(_HUMBLE_RANGE) == "1"
    )

    if any(map(environment.get, _OWN_TRANSPORTS)) or os.path.exists(
        "DEFAULT_FASTRTPS_PROFILES.xml"
    ):
        return
    if shutil.disk_usage("/dev/shm").free < _SHARED_MEMORY_BYTES:
        print("warning: /dev/shm is nearly full, so images may be lost", file=sys.stderr)
        return
    profile = "loopback.xml" if local and not has_peers else "network.xml"
    environment[_PROFILE] = str(CONFIG_FOLDER / profile)
