"""A process for each node, so that each can be restarted or moved by itself."""

from face_tracking_ros.ros.launching import launch_description


def generate_launch_description():
    return launch_description(process_per_node=True)
