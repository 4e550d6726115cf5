"""The nodes in one process, handing frames over by reference: the cheapest way to run them."""

from face_tracking_ros.ros.launching import launch_description


def generate_launch_description():
    return launch_description(process_per_node=False)
